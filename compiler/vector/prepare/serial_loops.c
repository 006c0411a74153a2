/* Makes the loops that lanes leave at different times run one work-item after another, while the rest of the kernel
 * stays wide. Each becomes a call, which the widener scalarises, and which is then inlined again.
 *
 * Requires: the gang is chosen and has lanes, and loops are formed.
 * Ensures: such loops are functions that are marked for inlining, and the plan counts them.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/vector/plan/plan.h"

/* Each takes time in proportion to the whole kernel. */
enum { MOST_LOOPS = 16 };

/* A barrier, or a loop that waits, needs the other lanes to go on meanwhile. */
static bool needs_no_neighbours(const struct scl_cfg *cfg, unsigned header)
{
    for (unsigned b = header; b < cfg->blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            if (LLVMIsACallInst(instruction) && !scl_inspect_call(instruction, "llvm.") &&
                !scl_primitive_has(instruction, SCL_TRAIT_ELEMENTWISE))
                return false;
    return true;
}

/* Lanes that move a block of memory together stay nearly in step, as in `for (i = id; i < n; i += size)`. */
static bool moves_blocks(const struct scl_analysis *analysis, unsigned header)
{
    const struct scl_cfg *cfg = &analysis->cfg;
    for (unsigned b = header; b < cfg->blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref) {
            LLVMValueRef address = scl_inspect_address(instruction);
            int64_t stride = address ? scl_analysis_shape(analysis, address).stride : 0;
            if (stride > 0 && stride < SCL_CACHE_LINE_BYTES && scl_inspect_space(address) != SCL_SPACE_PRIVATE)
                return true;
        }
    return false;
}

unsigned scl_vector_next_serial_loop(const struct scl_analysis *analysis, unsigned first)
{
    const struct scl_cfg *cfg = &analysis->cfg;
    while (first < cfg->count &&
           !(analysis->flows[first].loop_diverges && needs_no_neighbours(cfg, first) && !moves_blocks(analysis, first)))
        first++;
    return first;
}

bool scl_vector_serialise_loops(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_analysis analysis = scl_body_begin_analysis(lowering, lowering->gang);
    scl_analysis_solve(&analysis);
    const struct scl_cfg *cfg = &analysis.cfg;
    LLVMBasicBlockRef *blocks = SCL_NEW(unit, LLVMBasicBlockRef, cfg->count);
    for (unsigned b = 0; b < cfg->count; b++)
        blocks[b] = cfg->blocks[b].ref;
    for (unsigned b = scl_vector_next_serial_loop(&analysis, 0);
         b < cfg->count && lowering->plan->serial_loops < MOST_LOOPS;
         b = scl_vector_next_serial_loop(&analysis, cfg->blocks[b].end)) {
        LLVMValueRef loop = scl_ir_outline(blocks + b, cfg->blocks[b].end - b);
        if (!loop)
            continue;
        scl_attribute_add(unit, loop, SCL_ON_FUNCTION, "alwaysinline", 0);
        lowering->plan->serial_loops++;
    }
    struct scl_values markers = scl_inspect_calls(unit, "llvm.lifetime.");
    for (unsigned i = 0; i < markers.count; i++)
        LLVMInstructionEraseFromParent(markers.items[i]);
    return true;
}
