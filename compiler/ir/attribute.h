/* Attributes and metadata by name.
 *
 * `holder` is a function or a call. `index` is SCL_ON_FUNCTION, 0 for the result, or a parameter's position plus 1.
 */
#pragma once

#include "compiler/ir/unit.h"

#include <stdint.h>

#define SCL_ON_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

/* Returns NULL if it is absent. */
LLVMAttributeRef scl_attribute_get(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
void scl_attribute_remove(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);

/* `value` is 0 for an attribute that has none, and for memory(none). */
void scl_attribute_add(struct scl_unit *unit, LLVMValueRef holder, LLVMAttributeIndex index, const char *name,
                       uint64_t value);

/* Makes a pointer parameter stand for a copy of what it points to. */
void scl_attribute_add_by_value(LLVMValueRef function, unsigned parameter, LLVMTypeRef type);

/* Promises that an integer parameter is at least `low` and below `high`. */
void scl_attribute_add_range(struct scl_unit *unit, LLVMValueRef function, unsigned parameter, uint64_t low,
                             uint64_t high);

/* Removes every attribute of a function itself. */
void scl_attribute_clear(struct scl_unit *unit, LLVMValueRef function);

/* On a call of an atomic function: it orders local and global memory alike, as one from SPIR-V may. */
#define SCL_ORDERS_ALL_METADATA "scl.orders_all"

/* The kind of the metadata that is attached as !name. */
unsigned scl_attribute_metadata(const struct scl_unit *unit, const char *name);
