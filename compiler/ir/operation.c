/* The table of folding operations. */
#include "compiler/ir/operation.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <string.h>

static const struct scl_operation operations[] = {
    {"add", LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL, SCL_IDENTITY_ZERO},
    {"mul", -1, LLVMMul, NULL, SCL_IDENTITY_ONE},
    {"and", LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL, SCL_IDENTITY_ONES},
    {"or", LLVMAtomicRMWBinOpOr, LLVMOr, NULL, SCL_IDENTITY_ZERO},
    {"xor", LLVMAtomicRMWBinOpXor, LLVMXor, NULL, SCL_IDENTITY_ZERO},
    {"smin", LLVMAtomicRMWBinOpMin, LLVMCall, "llvm.smin", SCL_IDENTITY_GREATEST},
    {"smax", LLVMAtomicRMWBinOpMax, LLVMCall, "llvm.smax", SCL_IDENTITY_LEAST},
    {"umin", LLVMAtomicRMWBinOpUMin, LLVMCall, "llvm.umin", SCL_IDENTITY_ONES},
    {"umax", LLVMAtomicRMWBinOpUMax, LLVMCall, "llvm.umax", SCL_IDENTITY_ZERO},
    {"fadd", -1, LLVMFAdd, NULL, SCL_IDENTITY_NONE},
    {"fmul", -1, LLVMFMul, NULL, SCL_IDENTITY_NONE},
    {"fmin", -1, LLVMCall, "llvm.minimumnum", SCL_IDENTITY_NONE},
    {"fmax", -1, LLVMCall, "llvm.maximumnum", SCL_IDENTITY_NONE},
};

enum { OPERATION_COUNT = SCL_COUNT(operations) };

const struct scl_operation *scl_operation_named(const char *name)
{
    size_t length = strcspn(name, "_.");
    for (unsigned i = 0; i < OPERATION_COUNT; i++)
        if (strlen(operations[i].name) == length && !strncmp(name, operations[i].name, length))
            return &operations[i];
    return NULL;
}

const struct scl_operation *scl_operation_of(LLVMValueRef instruction)
{
    if (LLVMIsAAtomicRMWInst(instruction))
        for (unsigned i = 0; i < OPERATION_COUNT; i++)
            if (operations[i].atomic == (int)LLVMGetAtomicRMWBinOp(instruction))
                return &operations[i];
    return scl_primitive_is(instruction, SCL_PRIMITIVE_ACCUMULATE)
               ? scl_operation_named(scl_primitive_suffix(instruction))
               : NULL;
}

LLVMValueRef scl_operation_apply(struct scl_unit *unit, const struct scl_operation *operation, LLVMValueRef left,
                                 LLVMValueRef right)
{
    return operation->intrinsic ? scl_emit_binary(unit, operation->intrinsic, left, right)
                                : LLVMBuildBinOp(unit->builder, operation->opcode, left, right, "");
}

LLVMValueRef scl_operation_identity(struct scl_unit *unit, const struct scl_operation *operation, LLVMTypeRef type)
{
    LLVMValueRef one = scl_emit_integer(type, 1);
    LLVMValueRef greatest = LLVMBuildLShr(unit->builder, LLVMConstAllOnes(type), one, "");
    switch (operation->identity) {
    case SCL_IDENTITY_ONE:
        return one;
    case SCL_IDENTITY_ONES:
        return LLVMConstAllOnes(type);
    case SCL_IDENTITY_GREATEST:
        return greatest;
    case SCL_IDENTITY_LEAST:
        return LLVMConstNot(greatest);
    default:
        return LLVMConstNull(type);
    }
}

LLVMValueRef scl_operation_scan(struct scl_unit *unit, const struct scl_operation *operation, LLVMValueRef values,
                                LLVMValueRef identities, bool exclusive)
{
    for (unsigned distance = 1; distance < LLVMGetVectorSize(LLVMTypeOf(values)); distance *= 2)
        values = scl_operation_apply(unit, operation, values, scl_emit_shift_up(unit, values, identities, distance));
    return exclusive ? scl_emit_shift_up(unit, values, identities, 1) : values;
}
