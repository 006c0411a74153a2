/* A short loop in which each work-item walks a row of its own is unrolled a few times. The accesses of several trips
 * then form an interleaved group, and one transposition replaces a gather for each.
 *
 * Requires: the gang is chosen, and loops are formed.   Ensures: such loops are marked for LLVM, and the plan counts
 * them.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/address.h"
#include "compiler/ir/inspect.h"
#include "compiler/vector/plan/plan.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    RUN_BYTES = 32,                 /* What one lane moves at once. */
    MOST_UNROLLED_OPERATIONS = 400, /* Bounds the time to compile the loop. */
};

/* What a loop of one block adds to `value` on each trip; 0 if that is not a constant. */
static int64_t increment(struct scl_unit *unit, LLVMValueRef value, LLVMBasicBlockRef loop)
{
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop)
        return 0;
    return scl_address_step(unit, value, LLVMGetIncomingValue(value, LLVMGetIncomingBlock(value, 0) != loop));
}

/* How many trips it takes an access to cover a run of a row that is its work-item's own; 1 for any other access. */
static unsigned trips_for_run(const struct scl_analysis *analysis, LLVMValueRef access)
{
    struct scl_shape shape = scl_analysis_shape(analysis, scl_inspect_address(access));
    if (scl_inspect_space(scl_inspect_address(access)) == SCL_SPACE_PRIVATE ||
        (shape.kind != SCL_SHAPE_VARYING && llabs(shape.stride) < SCL_CACHE_LINE_BYTES))
        return 1;
    LLVMBasicBlockRef loop = LLVMGetInstructionParent(access);
    struct scl_address address = scl_address_decompose(analysis->unit, scl_inspect_address(access));
    uint64_t step_bytes = (uint64_t)increment(analysis->unit, address.root, loop);
    for (unsigned i = 0; i < address.term_count; i++) {
        LLVMValueRef term = address.terms[i].value;
        if (LLVMIsAInstruction(term) && !LLVMIsAPHINode(term) && LLVMGetInstructionParent(term) == loop)
            return 1;
        step_bytes += address.terms[i].scale_bytes * (uint64_t)increment(analysis->unit, term, loop);
    }
    uint64_t bytes = scl_inspect_bytes(analysis->unit, scl_inspect_accessed_type(access));
    uint64_t run_bytes = MIN(RUN_BYTES, SCL_MAX_FIELDS * bytes);
    return step_bytes && run_bytes % step_bytes == 0 ? (unsigned)(run_bytes / step_bytes) : 1;
}

static unsigned useful_copies(const struct scl_analysis *analysis, LLVMBasicBlockRef loop)
{
    unsigned copies = 1, operations = 0;
    SCL_EACH_IN_BLOCK (instruction, loop) {
        operations += !scl_body_is_free(instruction);
        if (scl_inspect_is_plain_access(instruction))
            copies = MAX(copies, trips_for_run(analysis, instruction));
        else if (scl_ir_writes_memory(instruction))
            return 1;
    }
    while (copies > 1 && copies * operations > MOST_UNROLLED_OPERATIONS)
        copies /= 2;
    return copies;
}

bool scl_vector_plan_row_unrolling(struct scl_lowering *lowering)
{
    if (lowering->gang.lanes == 1 || lowering->lanes_cooperate)
        return true;
    struct scl_analysis analysis = scl_body_begin_analysis(lowering, lowering->gang);
    scl_analysis_solve(&analysis);
    for (unsigned b = 0; b < analysis.cfg.count; b++) {
        const struct scl_block *block = &analysis.cfg.blocks[b];
        if (!block->is_header || block->end != b + 1 || analysis.flows[b].loop_diverges)
            continue;
        unsigned copies = useful_copies(&analysis, block->ref);
        if (copies > 1) {
            scl_vector_mark_unrolled(lowering->unit, block->ref, copies);
            lowering->plan->unrolled_loops++;
        }
    }
    return true;
}
