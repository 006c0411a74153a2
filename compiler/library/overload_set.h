/* The built-ins that have thousands of overloads and little to do. They are emitted, not compiled from OpenCL C. */
#pragma once

#include "compiler/library/signature.h"

struct scl_overload_set {
    /* Returns the type of the overload's result, or NULL if the overload set has no such overload. */
    LLVMTypeRef (*match)(LLVMContextRef context, const struct scl_signature *signature);
    /* Emits the body of a matched overload, and returns its result. */
    LLVMValueRef (*emit)(struct scl_unit *unit, const struct scl_signature *signature, LLVMValueRef function);
};

extern const struct scl_overload_set scl_conversion_overloads; /* convert_* */
extern const struct scl_overload_set scl_vload_overloads;      /* vload* and vstore*, with their half forms */
extern const struct scl_overload_set scl_shuffle_overloads;    /* shuffle and shuffle2 */
