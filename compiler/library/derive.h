/* Makes a built-in's other overloads from the one that is written out. */
#pragma once

#include "compiler/library/signature.h"

/* Emits the body of `function`, which applies `element` to each element of its vectors. A scalar argument serves
 * every element, and a pointer becomes generic. Returns the result. */
LLVMValueRef scl_derive_emit(struct scl_unit *unit, const struct scl_signature *signature, LLVMValueRef function,
                             LLVMValueRef element);
