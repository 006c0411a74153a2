/* Recognises and emits calls of the primitives in abi/primitives.def, and of the host functions in abi/host.def. */
#pragma once

#include "abi/traits.h"
#include "compiler/ir/table.h"

#include <stdint.h>

enum scl_primitive {
    SCL_PRIMITIVE_NONE,
#define SCL_PRIMITIVE(enumerator, symbol, traits) SCL_PRIMITIVE_##enumerator,
#include "abi/primitives.def"
#undef SCL_PRIMITIVE
#define SCL_HOST(enumerator, function, traits) SCL_HOST_##enumerator,
#include "abi/host.def"
#undef SCL_HOST
};

enum scl_primitive scl_primitive_of_function(LLVMValueRef function);
const char *scl_primitive_symbol(enum scl_primitive primitive);

/* These take any value. Only a direct call can be of a primitive. `traits` holds any number of enum scl_trait. */
enum scl_primitive scl_primitive_of(LLVMValueRef value);
bool scl_primitive_is(LLVMValueRef value, enum scl_primitive primitive);
bool scl_primitive_has(LLVMValueRef value, uint32_t traits);

/* What follows the primitive's own symbol in the name of a call's function, such as `add_int`. */
const char *scl_primitive_suffix(LLVMValueRef call);

/* The module's calls of one primitive, and of all that have one of the traits. */
struct scl_values scl_primitive_calls(struct scl_unit *unit, enum scl_primitive primitive);
struct scl_values scl_primitive_calls_with(struct scl_unit *unit, uint32_t traits);

/* Each declares the function from these types if need be. A `result` of NULL is void. */
LLVMValueRef scl_primitive_emit(struct scl_unit *unit, enum scl_primitive primitive, LLVMTypeRef result,
                                LLVMValueRef *arguments, unsigned count);
LLVMValueRef scl_primitive_emit_form(struct scl_unit *unit, enum scl_primitive primitive, const char *suffix,
                                     LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
