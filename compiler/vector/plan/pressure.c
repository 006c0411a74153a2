/* Numbers the instructions in the order of the blocks, in which a loop is one range, and takes a value to be live from
 * its definition to its last use, as a linear-scan allocator does. That takes linear time. */
#include "compiler/vector/plan/pressure.h"

#include "compiler/ir/inspect.h"

#include <math.h>
#include <sys/param.h>

struct ranges {
    const struct scl_analysis *analysis;
    struct scl_map positions; /* From each instruction to its element of `changes`. */
    double *changes;          /* What becomes live at each instruction, less what dies. */
    double **starts;          /* For each block, and one more for the end. */
    unsigned *headers;        /* For each block, that of its innermost loop; 0 outside loops. */
    double *invariant;        /* For each header, what its loop uses from outside it. */
    LLVMValueRef *counted;    /* For each header, the last value that was added to that. */
};

double scl_pressure_of(const struct scl_analysis *analysis, LLVMValueRef value)
{
    if (scl_analysis_shape(analysis, value).kind != SCL_SHAPE_VARYING || scl_inspect_is(value, LLVMVoidTypeKind))
        return 0;
    return ceil((double)scl_inspect_bytes(analysis->unit, LLVMTypeOf(value)) / 4);
}

static struct ranges number_instructions(const struct scl_analysis *analysis)
{
    struct scl_unit *unit = analysis->unit;
    const struct scl_cfg *cfg = &analysis->cfg;
    size_t count = 0;
    for (unsigned b = 0; b < cfg->count; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            count++;
    struct ranges ranges = {.analysis = analysis,
                            .changes = SCL_NEW(unit, double, count + 1),
                            .starts = SCL_NEW(unit, double *, cfg->count + 1),
                            .headers = SCL_NEW(unit, unsigned, cfg->count),
                            .invariant = SCL_NEW(unit, double, cfg->count),
                            .counted = SCL_NEW(unit, LLVMValueRef, cfg->count)};
    double *position = ranges.changes;
    for (unsigned b = 0; b < cfg->count; b++) {
        ranges.starts[b] = position;
        ranges.headers[b] = cfg->blocks[b].is_header ? b : ranges.headers[cfg->blocks[b].parent];
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            scl_map_set(unit, &ranges.positions, instruction, position++);
    }
    ranges.starts[cfg->count] = position;
    return ranges;
}

static void add_range(struct ranges *ranges, LLVMValueRef value, unsigned definition, double registers)
{
    const struct scl_cfg *cfg = &ranges->analysis->cfg;
    double *first = scl_map_get(&ranges->positions, value), *last = first;
    SCL_EACH_USE (use, value) {
        unsigned b = scl_cfg_index(cfg, scl_inspect_block_of_use(use));
        if (b == cfg->count)
            continue;
        unsigned header = ranges->headers[b];
        if (header > definition && ranges->counted[header] != value) {
            ranges->counted[header] = value;
            ranges->invariant[header] += registers;
        }
        LLVMValueRef user = LLVMGetUser(use);
        double *position = header > definition    ? ranges->starts[cfg->blocks[header].end] - 1
                           : LLVMIsAPHINode(user) ? ranges->starts[b + 1] - 1
                                                  : scl_map_get(&ranges->positions, user);
        last = MAX(last, position);
    }
    *first += registers;
    *last -= registers;
}

double *scl_pressure_by_block(const struct scl_analysis *analysis)
{
    const struct scl_cfg *cfg = &analysis->cfg;
    struct ranges ranges = number_instructions(analysis);
    double *peaks = SCL_NEW(analysis->unit, double, cfg->count);
    double *passing = SCL_NEW(analysis->unit, double, cfg->count); /* For each header, what is live from before it. */
    for (unsigned b = 0; b < cfg->count; b++)
        SCL_EACH_IN_BLOCK (value, cfg->blocks[b].ref) {
            double registers = scl_pressure_of(analysis, value);
            if (registers > 0)
                add_range(&ranges, value, b, registers);
        }
    double live = 0;
    for (unsigned b = 0; b < cfg->count; b++) {
        unsigned header = ranges.headers[b];
        if (cfg->blocks[b].is_header)
            passing[b] = live;
        for (const double *change = ranges.starts[b]; change < ranges.starts[b + 1]; change++) {
            live += *change;
            peaks[b] = fmax(peaks[b], live - passing[header] + ranges.invariant[header]);
        }
    }
    return peaks;
}
