/* The steps that serve profilers. abi/lines.h says what they make. */
#pragma once

#include "compiler/lower/lowering.h"

/* lines.c */

/* Whether the variant gets a table of lines. Those that keep the program's own debug information do not. */
scl_step scl_profile_has_lines;
scl_step scl_profile_number_lines, scl_profile_spread_lines;

/* The instruction's, or else a neighbour's. */
uint32_t scl_profile_place_of(LLVMValueRef instruction);

/* Says why the instruction's line is slow, if the variant gets a table. */
void scl_profile_remark(struct scl_lowering *lowering, LLVMValueRef instruction, const char *text);

/* Runs the code generator. For an object, it adds the table's rows to the result. */
LLVMMemoryBufferRef scl_profile_emit(struct scl_lowering *lowering, LLVMCodeGenFileType type);

/* counts.c */

scl_step scl_profile_mark_counts, scl_profile_lower_counts;
