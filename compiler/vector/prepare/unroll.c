/* Marks the loops that pay for being unrolled. LLVM then unrolls them. */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/address.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"
#include "compiler/vector/prepare/workload.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SMALL_BYTES = 256, MOST_STEPS = 6, MOST_INSTRUCTIONS = 1000 };

/* A run is what one lane moves at once, and the most that a bundle holds. */
enum { RUN_BYTES = 32, RUN_ELEMENTS = 16, MOST_UNROLLED_OPERATIONS = 400 };

/* Asks for `count` copies of a loop's body, or with 0 for one for each trip. */
static void request(struct scl_unit *unit, LLVMBasicBlockRef latch, unsigned count)
{
    const char *name = count ? "llvm.loop.unroll.count" : "llvm.loop.unroll.full";
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch);
    LLVMMetadataRef wish[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)),
                              LLVMValueAsMetadata(scl_emit_i32(unit, count))};
    LLVMMetadataRef self = LLVMTemporaryMDNode(unit->context, NULL, 0);
    LLVMMetadataRef operands[] = {self, LLVMMDNodeInContext2(unit->context, wish, count ? 2 : 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(unit->context, operands, 2);
    LLVMMetadataReplaceAllUsesWith(self, loop);
    LLVMSetMetadata(branch, scl_attribute_metadata(unit, "llvm.loop"), LLVMMetadataAsValue(unit->context, loop));
}

/* Whether `value` is scaled and added into an address in a small variable. */
static bool leads_to_variable(struct scl_unit *unit, LLVMValueRef value, unsigned steps)
{
    SCL_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = scl_inspect_opcode(user);
        bool scales = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl ||
                      opcode == LLVMSExt || opcode == LLVMZExt;
        if (scales && steps && leads_to_variable(unit, user, steps - 1))
            return true;
        while (LLVMIsAGetElementPtrInst(user))
            user = LLVMGetOperand(user, 0);
        if (LLVMIsAAllocaInst(user) && scl_inspect_alloca_bytes(unit, user) <= SMALL_BYTES)
            return true;
    }
    return false;
}

/* A loop that counts through a small private array is unrolled whole, however long its body. The indices then become
 * constants, and the array registers.
 *
 * Requires: loops are rotated.
 */
bool scl_vector_request_unrolling(struct scl_lowering *lowering)
{
    unsigned count = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (++count > MOST_INSTRUCTIONS)
            return true;
    SCL_EACH_BLOCK (block, lowering->item)
        SCL_EACH_PHI (phi, block)
            for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
                LLVMValueRef next = LLVMGetIncomingValue(phi, i);
                if (scl_inspect_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == phi &&
                    leads_to_variable(lowering->unit, phi, MOST_STEPS))
                    request(lowering->unit, LLVMGetIncomingBlock(phi, i), 0);
            }
    return true;
}

/* What a loop of one block adds to `value` on each trip; 0 if that is not a constant. */
static int64_t increment(struct scl_unit *unit, LLVMValueRef value, LLVMBasicBlockRef loop)
{
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop)
        return 0;
    LLVMValueRef next = LLVMGetIncomingValue(value, LLVMGetIncomingBlock(value, 0) != loop);
    if (LLVMIsAGetElementPtrInst(next)) {
        struct scl_address address = scl_address_decompose(unit, next);
        return address.root == value && !address.term_count ? address.offset_bytes : 0;
    }
    int64_t step;
    bool counts = scl_inspect_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == value &&
                  scl_inspect_constant(LLVMGetOperand(next, 1), &step);
    return counts ? step : 0;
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
    uint64_t run_bytes = MIN(RUN_BYTES, RUN_ELEMENTS * bytes);
    return step_bytes && run_bytes % step_bytes == 0 ? (unsigned)(run_bytes / step_bytes) : 1;
}

static unsigned useful_copies(const struct scl_analysis *analysis, LLVMBasicBlockRef loop)
{
    unsigned copies = 1, operations = 0;
    SCL_EACH_IN_BLOCK (instruction, loop) {
        operations += !scl_workload_is_free(instruction);
        if (scl_inspect_is_plain_access(instruction))
            copies = MAX(copies, trips_for_run(analysis, instruction));
        else if (scl_ir_writes_memory(instruction))
            return 1;
    }
    while (copies > 1 && copies * operations > MOST_UNROLLED_OPERATIONS)
        copies /= 2;
    return copies;
}

/* A short loop in which each work-item walks a row of its own is unrolled in part. The accesses of several trips then
 * form a bundle, and one transposition replaces a gather for each.
 *
 * Requires: the gang is chosen, and the item function is in the form that the analysis needs.
 */
bool scl_vector_request_row_unrolling(struct scl_lowering *lowering)
{
    if (lowering->gang.lanes == 1 || lowering->lanes_cooperate)
        return true;
    struct scl_analysis analysis = scl_vector_begin_analysis(lowering, lowering->gang);
    scl_analysis_solve(&analysis);
    for (unsigned b = 0; b < analysis.cfg.count; b++) {
        const struct scl_block *block = &analysis.cfg.blocks[b];
        if (!block->is_header || block->end != b + 1 || analysis.flows[b].loop_diverges)
            continue;
        unsigned copies = useful_copies(&analysis, block->ref);
        if (copies > 1) {
            request(lowering->unit, block->ref, copies);
            lowering->walks_own_rows = true;
        }
    }
    return true;
}
