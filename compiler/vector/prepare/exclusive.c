/* Lets atomic updates of buffers go without a lock while the runtime keeps all other kernels' updates out.
 *
 * A locked update takes about twenty times as long as a plain one, and far longer when threads share its cache line.
 * So one thread can beat any number in a kernel that does little else, such as a histogram.
 *
 *     atomicrmw add ptr %p, 1   =>   if (worker->is_exclusive) ++*p; else atomicrmw add ptr %p, 1
 *
 * Requires: the gang is one work-item, and the kernel never waits.   Ensures: `code.prefers_exclusion` is set.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/vector/analysis/objects.h"

#include <stddef.h>

bool scl_vector_unlock_atomics(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    struct scl_values updates = {0};
    SCL_EACH_INSTRUCTION (instruction, lowering->item)
        if (scl_objects_is_update_of_buffer(lowering, instruction))
            scl_values_add(unit, &updates, instruction);
    LLVMPositionBuilderBefore(builder, scl_inspect_first(lowering->item));
    LLVMValueRef flag = scl_emit_offset(unit, LLVMGetParam(lowering->item, SCL_ITEM_WORKER),
                                        scl_emit_i64(unit, offsetof(struct scl_worker, is_exclusive)));
    LLVMValueRef is_exclusive =
        LLVMBuildIsNotNull(builder, scl_emit_load(unit, scl_emit_int_type(unit, 64), flag, sizeof(uint64_t)), "");
    for (unsigned i = 0; i < updates.count; i++) {
        LLVMBasicBlockRef after = scl_emit_split_before(unit, updates.items[i]);
        LLVMBasicBlockRef ways[] = {scl_emit_block(unit, "locked"), scl_emit_block(unit, "exclusive")};
        scl_emit_likely_branch(unit, is_exclusive, ways[1], ways[0]);
        LLVMValueRef copies[2];
        for (unsigned way = 0; way < 2; way++) {
            LLVMPositionBuilderAtEnd(builder, ways[way]);
            copies[way] = scl_emit_clone(unit, updates.items[i]);
            LLVMBuildBr(builder, after);
        }
        LLVMPositionBuilderBefore(builder, updates.items[i]);
        LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(updates.items[i]), "");
        LLVMAddIncoming(result, copies, ways, 2);
        scl_emit_replace(updates.items[i], result);
        scl_ir_make_plain(copies[1]);
    }
    lowering->code.prefers_exclusion = true;
    return true;
}
