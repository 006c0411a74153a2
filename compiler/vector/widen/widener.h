/* The state of the pass that turns the item function into a gang function, and what its files share. */
#pragma once

#include "compiler/ir/emit.h"
#include "compiler/vector/plan/body.h"
#include "compiler/vector/vector.h"

/* One value in one vector of the gang. A uniform value has only `base`; a varying one only `wide`. */
struct scl_form {
    LLVMValueRef wide;     /* Every lane's value. A vector or an aggregate becomes a struct of widened members. */
    LLVMValueRef base;     /* What lane 0 holds by the shape, whether it is active or not. */
    LLVMValueRef extended; /* If the shape extends, and has a stride: `base` as an i64. */
    LLVMValueRef guard;    /* If the shape is speculative: the i1 that says whether it is affine this time. */
};

/* The active lanes of each vector, as i1s. NULL stands for all of them. */
struct scl_mask {
    LLVMValueRef vectors[SCL_MAX_INTERLEAVE];
};

struct scl_widener {
    struct scl_lowering *lowering;
    struct scl_unit *unit;
    LLVMBuilderRef builder;
    const struct scl_body *body;
    unsigned lanes, interleave;
    LLVMValueRef *parameters; /* Of the gang function. */
    struct scl_map forms;     /* From the item function's values to an array with a form for each vector. */
    struct scl_mask mask;     /* Of the block being emitted. */
    bool may_be_empty;
    struct scl_mask alive_variables; /* See spins.c. */
    LLVMValueRef result_variable;    /* Of a callee that returns a value. */
};

/* control.c. The second emits all the body's blocks at the builder's position, for these lanes, and goes on to `end`.
 */
struct scl_widener scl_widen_begin(const struct scl_body *body);
void scl_widen_blocks(const struct scl_widener *widener, struct scl_mask lanes, LLVMBasicBlockRef end);

/* calls.c. The last gives a body to each widened function that the first has called, and to those that they call. */
void scl_widen_call(struct scl_widener *widener, LLVMValueRef call);
void scl_widen_return(struct scl_widener *widener, LLVMValueRef value);
void scl_widen_callees(struct scl_lowering *lowering);

/* forms.c */
struct scl_shape scl_widen_shape(const struct scl_widener *widener, LLVMValueRef value);
/* How many forms a value has: one for each vector, or one that all share. */
unsigned scl_widen_form_count(const struct scl_widener *widener, LLVMValueRef value);
struct scl_form *scl_widen_define(struct scl_widener *widener, LLVMValueRef value);
struct scl_form scl_widen_form(struct scl_widener *widener, LLVMValueRef value, unsigned vector);
LLVMValueRef scl_widen_vector(struct scl_widener *widener, LLVMValueRef value, unsigned vector);
LLVMValueRef scl_widen_extended(struct scl_widener *widener, LLVMValueRef value, unsigned vector);
LLVMTypeRef scl_widen_type(struct scl_widener *widener, LLVMTypeRef type);
/* <base, base + stride, ...>, for an integer or a pointer. */
LLVMValueRef scl_widen_ramp(struct scl_widener *widener, LLVMValueRef base, int64_t stride);
/* These three work on widened values of any type. `type` is that of one lane. */
LLVMValueRef scl_widen_blend(struct scl_widener *widener, LLVMValueRef mask, LLVMValueRef chosen, LLVMValueRef other);
LLVMValueRef scl_widen_extract(struct scl_widener *widener, LLVMValueRef wide, LLVMValueRef lane, LLVMTypeRef type);
LLVMValueRef scl_widen_insert(struct scl_widener *widener, LLVMValueRef wide, LLVMValueRef lane, LLVMValueRef value);
/* A copy of an instruction on the bases of its operands, with no promise that only an active lane could keep. */
LLVMValueRef scl_widen_on_bases(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector);

/* masks.c. Each takes NULL for a full mask, and `both` takes it for true too. */
LLVMValueRef scl_widen_both(struct scl_widener *widener, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef scl_widen_mask_vector(struct scl_widener *widener, LLVMValueRef mask);
LLVMValueRef scl_widen_mask_bits(struct scl_widener *widener, LLVMValueRef mask);
LLVMValueRef scl_widen_any(struct scl_widener *widener, LLVMValueRef mask);
LLVMValueRef scl_widen_all(struct scl_widener *widener, LLVMValueRef mask);
/* The number of the last lane that has its bit set, or 0. */
LLVMValueRef scl_widen_last_lane(struct scl_widener *widener, LLVMValueRef bits);
/* The lanes that are active in any vector; in every one. */
LLVMValueRef scl_widen_union(struct scl_widener *widener, const struct scl_mask *mask);
LLVMValueRef scl_widen_intersection(struct scl_widener *widener, const struct scl_mask *mask);
/* The mask for one of an instruction's forms. */
LLVMValueRef scl_widen_mask_for(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector);
/* `pointer`, or harmless memory in each lane, or for a scalar in the whole vector, that is inactive. */
LLVMValueRef scl_widen_safe_address(struct scl_widener *widener, LLVMValueRef pointer, LLVMValueRef mask);

/* ids.c: defines the parameters' forms, and returns the lanes that lie inside the group. */
struct scl_mask scl_widen_parameters(struct scl_widener *widener);

/* instructions.c: emits any instruction but a phi or a terminator. */
void scl_widen_instruction(struct scl_widener *widener, LLVMValueRef instruction);

/* affine.c: adds the scalar side to the form of an instruction that is affine, or speculatively so. */
void scl_widen_affine(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector, struct scl_form *form);

/* memory.c: emits a plain load or store of a scalar whose address is not uniform. */
void scl_widen_access(struct scl_widener *widener, LLVMValueRef access);

/* lookups.c: emits a load or a store that needs no gather or scatter although its index is varying. */
void scl_widen_lookup(struct scl_widener *widener, LLVMValueRef access);

/* transpose.c: between `count` vectors that hold one field each and the same elements in the order of memory. */
void scl_widen_split_fields(struct scl_widener *widener, LLVMValueRef memory, unsigned count, LLVMValueRef *fields);
LLVMValueRef scl_widen_join_fields(struct scl_widener *widener, const LLVMValueRef *fields, unsigned count);
/* The same, for integer fields that fill one word in each lane. */
void scl_widen_split_words(struct scl_widener *widener, LLVMValueRef words, unsigned count, LLVMValueRef *fields);
LLVMValueRef scl_widen_join_words(struct scl_widener *widener, const LLVMValueRef *fields, unsigned count);

/* scalarise.c: runs an instruction once for each active lane, in order. Only the first remarks on that. */
void scl_widen_scalarise(struct scl_widener *widener, LLVMValueRef instruction, bool unroll);
void scl_widen_each_lane(struct scl_widener *widener, LLVMValueRef instruction, bool unroll);

/* combine.c: folds an atomic or an accumulation on a uniform address into one. */
void scl_widen_combine(struct scl_widener *widener, LLVMValueRef instruction);
void scl_widen_accumulate_row(struct scl_widener *widener, LLVMValueRef call);

/* atomics.c: emits an exchange or a compare-and-swap on a uniform address, or an integer update on any. */
void scl_widen_aggregate(struct scl_widener *widener, LLVMValueRef atomic);

/* sub_group.c: emits a call of an __scl_lanes_ primitive. */
void scl_widen_sub_group(struct scl_widener *widener, LLVMValueRef call);

/* screen.c: emits a call of a screen's primitive. */
void scl_widen_screen(struct scl_widener *widener, LLVMValueRef call);

/* spins.c. The first serves a gang of one. */
void scl_widen_spins_of_item(struct scl_lowering *lowering);
void scl_widen_begin_alive(struct scl_widener *widener, const struct scl_mask *lanes);
void scl_widen_keep_alive(struct scl_widener *widener, unsigned block);
void scl_widen_spin(struct scl_widener *widener, LLVMValueRef call);
