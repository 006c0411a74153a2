/* Recognises how Clang sets some components of a vector in memory. */
#include "compiler/ir/components.h"

#include "compiler/ir/inspect.h"

enum { MOST_COMPONENTS = 16 };

unsigned scl_components_count(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind ||
        LLVMGetElementType(type) == LLVMInt1TypeInContext(LLVMGetTypeContext(type)))
        return 0;
    unsigned count = LLVMGetVectorSize(type);
    return count > 1 && count <= MOST_COMPONENTS ? count : 0;
}

bool scl_components_is_fresh_load(LLVMValueRef load, LLVMValueRef user)
{
    if (!LLVMIsALoadInst(load) || !scl_inspect_has_one_use(load))
        return false;
    LLVMValueRef at = load;
    while (at && at != user && !LLVMIsAStoreInst(at) && !LLVMIsACallInst(at))
        at = LLVMGetNextInstruction(at);
    return at == user;
}

LLVMValueRef scl_components_merged_load(LLVMValueRef store)
{
    LLVMValueRef change = LLVMGetOperand(store, 0);
    if (!(LLVMIsAInsertElementInst(change) || LLVMIsAShuffleVectorInst(change)) || !scl_inspect_has_one_use(change))
        return NULL;
    LLVMValueRef load = LLVMGetOperand(change, 0);
    return scl_components_is_fresh_load(load, store) && LLVMGetOperand(load, 0) == LLVMGetOperand(store, 1) &&
                   LLVMTypeOf(load) == LLVMTypeOf(change)
               ? load
               : NULL;
}

uint32_t scl_components_at(LLVMValueRef index, unsigned width)
{
    int64_t constant;
    return scl_inspect_constant(index, &constant) && (uint64_t)constant < width ? 1U << constant : SCL_ALL_COMPONENTS;
}

uint32_t scl_components_changed_by(LLVMValueRef change)
{
    unsigned width = scl_components_count(change);
    if (LLVMIsAInsertElementInst(change))
        return scl_components_at(LLVMGetOperand(change, 2), width);
    uint32_t changed = 0;
    for (unsigned i = 0; i < width; i++) {
        int pick = LLVMGetMaskValue(change, i);
        if (pick != (int)i && pick < (int)width)
            return SCL_ALL_COMPONENTS;
        changed |= (uint32_t)(pick != (int)i) << i;
    }
    return changed ? changed : SCL_ALL_COMPONENTS;
}
