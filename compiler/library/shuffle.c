/* shuffle and shuffle2. With a constant mask, the element-wise form folds to one shufflevector. */
#include "compiler/library/elements.h"
#include "compiler/library/overload_set.h"

static LLVMTypeRef match(LLVMContextRef context, const struct scl_signature *signature)
{
    struct scl_word name = signature->name;
    if (!scl_word_take(&name, "shuffle"))
        return NULL;
    unsigned sources = scl_word_take(&name, "2") ? 2 : 1;
    if (name.length > 0 || signature->count != sources + 1)
        return NULL;
    const struct scl_signature_type *first = signature->parameters, *mask = first + sources, *last = mask - 1;
    for (const struct scl_signature_type *parameter = first; parameter <= mask; parameter++)
        if (parameter->is_pointer || parameter->width == 1 || parameter->width == 3)
            return NULL;
    if (first->scalar != last->scalar || first->width != last->width || !scl_scalar_is_integer(mask->scalar))
        return NULL;
    return scl_scalar_type(context, first->scalar, mask->width);
}

static LLVMValueRef emit(struct scl_unit *unit, const struct scl_signature *signature, LLVMValueRef function)
{
    LLVMValueRef source = LLVMGetParam(function, 0), mask = LLVMGetLastParam(function);
    if (signature->count == 3)
        source = scl_emit_concatenate(unit, (LLVMValueRef[]){source, LLVMGetParam(function, 1)}, 2);
    LLVMValueRef last =
        LLVMConstInt(LLVMGetElementType(LLVMTypeOf(mask)), scl_elements_count(LLVMTypeOf(source)) - 1, false);
    LLVMValueRef result = LLVMGetPoison(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (unsigned i = 0; i < scl_elements_count(LLVMTypeOf(mask)); i++) {
        LLVMValueRef index = LLVMBuildAnd(unit->builder, scl_elements_get(unit, mask, i), last, "");
        result = scl_elements_set(unit, result, i, LLVMBuildExtractElement(unit->builder, source, index, ""));
    }
    return result;
}

const struct scl_overload_set scl_shuffle_overloads = {match, emit};
