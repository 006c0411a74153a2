/* Follows everything that a program's kernels and variables can reach, to find what they need and may not do. */
#pragma once

#include "abi/job.h"
#include "compiler/frontend/refusals.h"
#include "compiler/ir/table.h"

/* It lives as long as its unit, and holds until the module changes. */
struct scl_survey {
    struct scl_refusals refusals;
    struct scl_values suspects;      /* The instructions that are refused, or that lead to something which is. */
    struct scl_values cycle_heads;   /* The functions that a recursive call comes back to. */
    struct scl_values cycle_members; /* The others that it passes through. */
    bool is_invalid;                 /* No pass may run on the module. */
    struct scl_map symbols;
};

/* Looks at each function once, however many kernels call it. */
struct scl_survey scl_survey_program(struct scl_unit *unit);

/* Sets the flags and the sizes of memory that follow from a kernel's code. */
void scl_survey_describe(struct scl_unit *unit, const struct scl_survey *survey, LLVMValueRef kernel,
                         struct scl_kernel_traits *traits);

static inline bool scl_survey_is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(function);
}
