/* Stores only the components of a vector that the program sets. The others may be another work-item's to set.
 *
 *     store (insertelement (load ptr %p), %x, %i), ptr %p   =>   store %x, ptr (%p + %i)
 *
 * Requires: no pass has run on Clang's output.
 * Ensures: a store to some components of a vector writes no other.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/ir/components.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"

#include <sys/param.h>

static void store_component(struct scl_unit *unit, LLVMValueRef store, LLVMValueRef value, LLVMValueRef index)
{
    LLVMValueRef address = LLVMBuildGEP2(unit->builder, LLVMTypeOf(value), LLVMGetOperand(store, 1), &index, 1, "");
    unsigned alignment = MIN(LLVMGetAlignment(store), (unsigned)scl_inspect_bytes(unit, LLVMTypeOf(value)));
    LLVMSetVolatile(scl_emit_store(unit, value, address, alignment), LLVMGetVolatile(store));
}

static void narrow(struct scl_unit *unit, LLVMValueRef store, LLVMValueRef load)
{
    LLVMValueRef change = LLVMGetOperand(store, 0);
    unsigned count = scl_components_count(change);
    LLVMPositionBuilderBefore(unit->builder, store);
    if (LLVMIsAInsertElementInst(change)) {
        /* An index out of range stays within the vector, where one of three has room for four. */
        LLVMValueRef index = LLVMGetOperand(change, 2), room = scl_emit_integer(LLVMTypeOf(index), count + count % 2);
        store_component(unit, store, LLVMGetOperand(change, 1), LLVMBuildURem(unit->builder, index, room, ""));
    } else {
        uint32_t changed = scl_components_changed_by(change);
        if (changed == SCL_ALL_COMPONENTS)
            return;
        for (; changed; changed &= changed - 1) {
            unsigned i = (unsigned)__builtin_ctz(changed);
            LLVMValueRef from = scl_emit_i32(unit, (unsigned)LLVMGetMaskValue(change, i) - count);
            store_component(unit, store, LLVMBuildExtractElement(unit->builder, LLVMGetOperand(change, 1), from, ""),
                            scl_emit_i32(unit, i));
        }
    }
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(change);
    LLVMInstructionEraseFromParent(load);
}

bool scl_normalise_components(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (at, function) {
            if (!LLVMIsAStoreInst(at) || !scl_components_count(LLVMGetOperand(at, 0)) ||
                scl_inspect_space(LLVMGetOperand(at, 1)) == SCL_SPACE_PRIVATE)
                continue;
            LLVMValueRef load = scl_components_merged_load(at);
            if (load)
                narrow(lowering->unit, at, load);
        }
    return true;
}
