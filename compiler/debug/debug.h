/* The steps that carry a program's debug information through to code that gdb can follow. */
#pragma once

#include "compiler/lower/lowering.h"

/* Keeps the information true to the source while the kernel becomes the item function.
 *
 * Requires: the kernel has just been selected.
 * Ensures: the kernel's wrappers have none, so that once they are inlined, the outermost scope is the kernel's body.
 * The body has some, even if the program came without.
 */
scl_step scl_debug_prepare;

/* Makes the item function the frame of the kernel's body, and gives it and each function inlined there the variables
 * that hold the work-item's ids and the range's sizes. The host hears of each turn that the work-item takes.
 *
 * Requires: the queries are bound.   Ensures: the item function will not be inlined.
 */
scl_step scl_debug_expose_item;

/* A name as the source has it, if C++ has mangled it. A very long one loses what stands in its brackets. */
const char *scl_debug_plain_name(struct scl_unit *unit, const char *name);

/* The path of the file that a scope is in. */
const char *scl_debug_file_of(struct scl_unit *unit, LLVMMetadataRef scope);

/* A location that has a line, or NULL. An instruction that the optimiser made, or merged from several lines, takes that
 * of a neighbour. */
LLVMMetadataRef scl_debug_location_near(LLVMValueRef instruction);
