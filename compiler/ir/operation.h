/* The operations that atomics and accumulations fold into a cell. */
#pragma once

#include "compiler/ir/unit.h"

struct scl_operation {
    const char *name; /* As in __scl_accumulate_NAME_T and llvm.vector.reduce.NAME. */
    int atomic;       /* An LLVMAtomicRMWBinOp, or -1. */
    LLVMOpcode opcode;
    const char *intrinsic; /* Used instead of the opcode, if not NULL. */
    /* Only the integer operations have one here: the others must not be regrouped. */
    enum {
        SCL_IDENTITY_NONE,
        SCL_IDENTITY_ZERO,
        SCL_IDENTITY_ONE,
        SCL_IDENTITY_ONES,
        SCL_IDENTITY_LEAST,
        SCL_IDENTITY_GREATEST
    } identity;
};

/* The operation of an atomicrmw or of a call of __scl_accumulate_*, or NULL. */
const struct scl_operation *scl_operation_of(LLVMValueRef instruction);

/* Both take scalars or vectors. */
LLVMValueRef scl_operation_apply(struct scl_unit *unit, const struct scl_operation *operation, LLVMValueRef left,
                                 LLVMValueRef right);
LLVMValueRef scl_operation_identity(struct scl_unit *unit, const struct scl_operation *operation, LLVMTypeRef type);

/* Combines each element of a vector with those before it; or if `exclusive`, only those before it. */
LLVMValueRef scl_operation_scan(struct scl_unit *unit, const struct scl_operation *operation, LLVMValueRef values,
                                LLVMValueRef identities, bool exclusive);

/* The operation of that name, which may be followed by `_` or `.` and more; or NULL. */
const struct scl_operation *scl_operation_named(const char *name);
