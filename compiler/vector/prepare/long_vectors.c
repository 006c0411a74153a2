/* Leaves a kernel that is written in the machine's own vectors as it is. Its gang then has one lane in each part.
 *
 * Splitting a float16 into lanes would transpose it at every load and store, and take sixteen times the registers.
 *
 * Requires: the width is chosen, and the item function is in the form that the analysis needs.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/inspect.h"
#include "compiler/vector/prepare/workload.h"

#include <math.h>
#include <sys/param.h>

enum { ASSUMED_TRIPS = 8 };

/* How much more the kept vectors may cost by the count, which leaves out what lanes lose to spills. Where they cannot
 * have parts to hide latency, they must win clearly. */
#define MARGIN_WITH_PARTS 1.3
#define MARGIN_WITHOUT_SPILLS 1.0
#define MARGIN_ALONE 0.6

/* A kernel with a larger share of accesses waits for memory, and parts would only disturb the prefetcher. */
#define MOST_ACCESSES_FOR_PARTS 0.2

/* In machine instructions for one work-item. */
struct estimate {
    double kept, in_lanes, accesses;
    unsigned operations, carried_registers, carried_words;
    bool needs_lanes; /* Parts of one lane would have to escape, or wait for each other. */
};

static LLVMTypeRef handled_type(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction) ? LLVMTypeOf(LLVMGetOperand(instruction, 0))
                                                                        : LLVMTypeOf(instruction);
}

/* The share of a register that the instruction's vector fills, which may be more than one; 0 if it has none. */
static double vector_registers(const struct scl_lowering *lowering, LLVMValueRef instruction)
{
    LLVMTypeRef type = handled_type(instruction);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return 0;
    return 8.0 * (double)scl_inspect_bytes(lowering->unit, type) / lowering->target.vector_bits;
}

bool scl_vector_has_long_vectors(const struct scl_lowering *lowering)
{
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (vector_registers(lowering, instruction) >= 0.5)
            return true;
    return false;
}

static bool only_moves_components(LLVMValueRef instruction)
{
    return LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction) ||
           LLVMIsAShuffleVectorInst(instruction);
}

static void count(struct estimate *estimate, const struct scl_lowering *lowering, LLVMValueRef instruction,
                  double trips)
{
    double registers = vector_registers(lowering, instruction);
    double in_lanes = registers > 0 ? registers : 32.0 / lowering->target.vector_bits;
    if (only_moves_components(instruction))
        in_lanes = 0;
    else if (registers > 0 && scl_inspect_address(instruction))
        in_lanes *= 1 + log2(LLVMGetVectorSize(handled_type(instruction)));
    estimate->kept += trips * fmax(registers, 1);
    estimate->in_lanes += trips * in_lanes;
    estimate->accesses += scl_inspect_address(instruction) ? trips * fmax(registers, 1) : 0;
    estimate->operations++;
}

static struct estimate make_estimate(struct scl_lowering *lowering)
{
    struct scl_analysis analysis = scl_vector_begin_analysis(lowering, (struct scl_gang){1, 2, SCL_LAYOUT_ROW});
    scl_analysis_solve(&analysis);
    struct estimate estimate = {0};
    for (unsigned b = 0; b < analysis.cfg.count; b++) {
        const struct scl_block *block = &analysis.cfg.blocks[b];
        unsigned carried = 0, words = 0;
        SCL_EACH_IN_BLOCK (instruction, block->ref) {
            struct scl_shape shape = scl_analysis_shape(&analysis, instruction);
            if (LLVMIsATerminatorInst(instruction) || !shape.per_vector)
                continue;
            estimate.needs_lanes |= shape.kind == SCL_SHAPE_VARYING;
            if (LLVMIsAPHINode(instruction)) {
                carried += (unsigned)ceil(vector_registers(lowering, instruction));
                words += howmany(scl_inspect_bytes(lowering->unit, LLVMTypeOf(instruction)), 4);
            }
            if (!scl_workload_is_free(instruction))
                count(&estimate, lowering, instruction, pow(ASSUMED_TRIPS, block->loop_depth));
        }
        estimate.carried_registers = MAX(estimate.carried_registers, carried);
        estimate.carried_words = MAX(estimate.carried_words, words);
    }
    estimate.needs_lanes |= scl_inspect_variables(lowering->unit, lowering->item).count > 0;
    return estimate;
}

static double margin(const struct scl_lowering *lowering, const struct estimate *estimate, bool has_parts)
{
    if (!has_parts)
        return MARGIN_ALONE;
    /* In lanes, each word that a loop carries takes a register, and is a chain that hides the others' latency. */
    bool loop_fits = estimate->carried_registers && estimate->carried_words <= lowering->target.vector_registers;
    return loop_fits ? MARGIN_WITHOUT_SPILLS : MARGIN_WITH_PARTS;
}

bool scl_vector_keep_long_vectors(struct scl_lowering *lowering)
{
    if (lowering->variant->gang.lanes || lowering->gang.lanes == 1 || lowering->lanes_cooperate)
        return true;
    struct estimate estimate = make_estimate(lowering);
    bool has_parts = !estimate.needs_lanes && lowering->gang.layout == SCL_LAYOUT_ROW;
    if (estimate.kept > estimate.in_lanes * margin(lowering, &estimate, has_parts))
        return true;
    unsigned parts = has_parts && estimate.accesses < estimate.kept * MOST_ACCESSES_FOR_PARTS ? SCL_MOST_PARTS : 1;
    while (parts > 1 && (parts * estimate.carried_registers > lowering->target.vector_registers ||
                         parts * estimate.operations > SCL_MOST_GANG_OPERATIONS))
        parts /= 2;
    lowering->gang = (struct scl_gang){1, parts, SCL_LAYOUT_ROW};
    return true;
}
