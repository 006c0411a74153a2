/* Clang sets some components of a vector in memory by loading the vector, changing it, and storing it all.
 *
 * A set of components has a bit for each.
 */
#pragma once

#include "compiler/ir/unit.h"

#include <stdint.h>

#define SCL_ALL_COMPONENTS UINT32_MAX

/* 0 unless the value is a vector that OpenCL C could have. */
unsigned scl_components_count(LLVMValueRef value);

/* Whether `load` is only for the sake of `user`, and memory is still the same there. */
bool scl_components_is_fresh_load(LLVMValueRef load, LLVMValueRef user);

/* The load of the same vector that a store's value is one change of, or NULL. */
LLVMValueRef scl_components_merged_load(LLVMValueRef store);

/* The one at an index, and those that an insertelement or a shufflevector replaces. All, if that is not known. */
uint32_t scl_components_at(LLVMValueRef index, unsigned width);
uint32_t scl_components_changed_by(LLVMValueRef change);
