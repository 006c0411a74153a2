/* Serves Clang's __builtin_sinf and its like with OpenCL C's own functions. */
#pragma once

#include "compiler/ir/unit.h"

/* Whether an intrinsic is one that scl_c_math_replace removes. */
bool scl_c_math_covers(LLVMValueRef intrinsic);

/* Requires: the built-ins are not linked yet. */
void scl_c_math_replace(struct scl_unit *unit);
