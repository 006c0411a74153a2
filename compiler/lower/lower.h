/* The steps that both engines take. Each file opens with the contract of its step. */
#pragma once

#include "compiler/lower/lowering.h"

scl_step scl_lower_make_item;
scl_step scl_lower_keep_in_step;
scl_step scl_lower_choose_inlining;
scl_step scl_lower_make_callees;
scl_step scl_lower_bind_queries;
scl_step scl_lower_bind_formats;
scl_step scl_lower_separate_columns;
scl_step scl_lower_spread_columns;
scl_step scl_lower_bind_sub_groups;
scl_step scl_lower_keep_rendezvous;
scl_step scl_lower_form_loops;
scl_step scl_lower_watch_loops;
scl_step scl_lower_order_accumulations;
scl_step scl_lower_accumulations;
scl_step scl_lower_offer_vector_forms;
scl_step scl_lower_elementwise;
scl_step scl_lower_make_entry;

/* Adds an empty function with the item function's parameters, which is always inlined, and moves the builder into it.
 * `parameters` receives them. With `unaliased`, it promises what the inputs do, so it must hold no barrier. */
LLVMValueRef scl_lower_add_function(struct scl_lowering *lowering, const char *name, LLVMTypeRef result, bool unaliased,
                                    LLVMValueRef **parameters);

/* The same for a function that stays a call. It has the item function's parameters up to SCL_ITEM_ARGUMENTS, and then
 * `count` of these types. */
LLVMValueRef scl_lower_add_callee(struct scl_lowering *lowering, const char *name, LLVMTypeRef result,
                                  const LLVMTypeRef *types, unsigned count);

/* Whether it is one of the functions that scl_lower_make_callees made. `function` may be NULL. */
bool scl_lower_is_callee(LLVMValueRef function);

/* Whether scl_lower_bind_queries can answer the call in a callee as well as in the item function. */
bool scl_lower_is_query(LLVMValueRef call);

/* The operands of a primitive that spins. */
enum { SCL_SPIN_WATCH, SCL_SPIN_AGAIN, SCL_SPIN_PATIENCE, SCL_SPIN_MAY_LIVELOCK };

/* Replaces the calls of __scl_accumulate_* by code that is right in whatever order the work-items get to it. */
void scl_lower_accumulate_in_any_order(struct scl_lowering *lowering, struct scl_values calls);

/* Whether the variant needs the steps of columns.c. */
bool scl_lower_joins_columns(struct scl_lowering *lowering);

/* Replaces functions, which only the item function and each other call, by ones that first take the parameters before
 * SCL_ITEM_ARGUMENTS. With `adds_pointer` they last take a pointer, for which the calls pass poison. */
struct scl_values scl_lower_give_item_parameters(struct scl_lowering *lowering, struct scl_values olds,
                                                 bool adds_pointer);

/* The functions that are to stay calls, as keys. There are none if inlining all gives at most `most_instructions`. */
struct scl_map scl_lower_choose_calls(struct scl_lowering *lowering, uint64_t most_instructions);

/* Makes each `unreachable` a return. */
void scl_lower_return_at_dead_ends(struct scl_unit *unit, LLVMValueRef function);

/* Calls the form of an element-wise primitive that fits the arguments, which may be vectors of any length. */
LLVMValueRef scl_lower_call_elementwise(struct scl_lowering *lowering, LLVMValueRef call, LLVMValueRef *arguments);
