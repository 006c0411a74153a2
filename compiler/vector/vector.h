/* The vector engine's steps, in their order. Each file opens with the contract of its step. */
#pragma once

#include "compiler/lower/lowering.h"
#include "compiler/vector/analysis/analysis.h"

/* prepare/ works on the item function. */
scl_step scl_vector_drop_volatile;
scl_step scl_vector_request_unrolling;
scl_step scl_vector_choose_width;
scl_step scl_vector_keep_long_vectors;
scl_step scl_vector_expand_copies;
scl_step scl_vector_expand_casts;
scl_step scl_vector_choose_gang;
scl_step scl_vector_request_row_unrolling;
scl_step scl_vector_spread_privates;

/* widen/ makes the gang function from it. */
scl_step scl_vector_widen;

/* barriers/ makes the group function. */
scl_step scl_vector_lower_local_atomics;
scl_step scl_vector_make_group;

/* Whether any value of the item function fills at least half of a vector register by itself. */
bool scl_vector_has_long_vectors(const struct scl_lowering *lowering);

/* The shape of one of the item function's parameters in a gang. */
struct scl_shape scl_vector_parameter_shape(struct scl_gang gang, unsigned parameter);

/* Begins the analysis of the item function for a gang, with the parameters' shapes set. */
struct scl_analysis scl_vector_begin_analysis(struct scl_lowering *lowering, struct scl_gang gang);

/* Fills the group function, whose parameters are `group`, with a loop over the gangs for each stretch of the gang
 * function between barriers. */
void scl_vector_split_barriers(struct scl_lowering *lowering, const LLVMValueRef *group);

/* Remarks on an instruction of the item function while it is first widened, if the variant is to be explained. */
void scl_vector_explain(struct scl_lowering *lowering, LLVMValueRef instruction, const char *text);
