/* The vector engine's steps, in their order. Each file opens with the contract of its step. */
#pragma once

#include "compiler/lower/lowering.h"
#include "compiler/vector/analysis/analysis.h"

/* prepare/ works on the item function, and plan/ decides how it is widened. */
scl_step scl_vector_drop_volatile;
scl_step scl_vector_hoist_views;
scl_step scl_vector_separate_objects;
scl_step scl_vector_request_unrolling;
scl_step scl_vector_unswitch_filters;
scl_step scl_vector_promote_sums;
scl_step scl_vector_list_candidates;
scl_step scl_vector_rank_long_vectors;
scl_step scl_vector_expand_copies;
scl_step scl_vector_expand_casts;
scl_step scl_vector_separate_loads;
scl_step scl_vector_restore_extensions;
scl_step scl_vector_choose_gang;
scl_step scl_vector_plan_row_unrolling;
scl_step scl_vector_drop_assumptions;
scl_step scl_vector_serialise_loops;
scl_step scl_vector_unlock_atomics;
scl_step scl_vector_drop_loop_hints;
scl_step scl_vector_spread_privates;
scl_step scl_vector_expose_exits;
scl_step scl_vector_plan_bodies;
scl_step scl_vector_list_rivals;

/* trips/ puts the trips of loops in lanes, where a gang is one work-item. */
scl_step scl_vector_widen_trips;

/* widen/ makes the gang function from the item function. */
scl_step scl_vector_widen;
scl_step scl_vector_keep_packed;

/* Widens a callee that returns a value, takes no mask, and whose parameters are uniform or varying. */
struct scl_body;
LLVMValueRef scl_vector_widen_function(const struct scl_body *body);

/* barriers/ makes the group function. */
scl_step scl_vector_mark_narrow_regions;
scl_step scl_vector_lower_local_atomics;
scl_step scl_vector_make_group;

/* The first header from block `first` on whose loop scl_vector_serialise_loops would take, or the number of blocks. */
unsigned scl_vector_next_serial_loop(const struct scl_analysis *analysis, unsigned first);

/* Asks LLVM for `count` copies of the body of the loop that `latch` closes, or with 0 for one for each trip. */
void scl_vector_mark_unrolled(struct scl_unit *unit, LLVMBasicBlockRef latch, unsigned count);

bool scl_vector_is_narrowing_mark(LLVMValueRef instruction);
/* That of the ids which those marks bound. */
unsigned scl_vector_narrowed_dimension(const struct scl_lowering *lowering);

/* Fills the group function, whose parameters are `group`, with a loop over the gangs for each stretch of the gang
 * function between barriers. */
void scl_vector_split_barriers(struct scl_lowering *lowering, const LLVMValueRef *group);

/* Remarks on an instruction of the item function while it is first widened, if the variant is to be explained. */
void scl_vector_explain(struct scl_lowering *lowering, LLVMValueRef instruction, const char *text);
