/* Lets the code that builds a built-in treat scalars and vectors alike. */
#pragma once

#include "compiler/ir/emit.h"

/* 1 for anything but a vector. */
static inline unsigned scl_elements_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

/* Repeats a scalar `count` times. Returns a value that has that many elements as it is. */
static inline LLVMValueRef scl_elements_spread(struct scl_unit *unit, LLVMValueRef value, unsigned count)
{
    return scl_elements_count(LLVMTypeOf(value)) == count ? value : scl_emit_splat(unit, value, count);
}

/* A scalar stands for each of the elements. */
static inline LLVMValueRef scl_elements_get(struct scl_unit *unit, LLVMValueRef value, unsigned index)
{
    if (!scl_inspect_is(value, LLVMVectorTypeKind))
        return value;
    return LLVMBuildExtractElement(unit->builder, value, scl_emit_i64(unit, index), "");
}

static inline LLVMValueRef scl_elements_set(struct scl_unit *unit, LLVMValueRef vector, unsigned index,
                                            LLVMValueRef element)
{
    return LLVMBuildInsertElement(unit->builder, vector, element, scl_emit_i64(unit, index), "");
}
