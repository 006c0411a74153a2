/* Follows everything that a kernel can reach, to find what it needs and what it may not do. */
#pragma once

#include "compiler/compiler.h"
#include "compiler/unit.h"

struct scl_survey;

/* A survey lives as long as its unit, and looks at each function once, however many kernels call it. */
struct scl_survey *scl_survey_create(struct scl_unit *unit);

/* Sets the flags and the sizes of memory that follow from the kernel's code. Returns false once this kernel or an
 * earlier one has reached an undefined symbol, recursion or inline assembly; the log names each of them once. */
bool scl_survey_kernel(struct scl_survey *survey, LLVMValueRef kernel, struct scl_kernel_traits *traits);
