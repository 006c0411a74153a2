/* The loops that take a group function through its gangs, in the order of their linear ids. */
#pragma once

#include "compiler/ir/emit.h"
#include "compiler/lower/lowering.h"

struct scl_gang_loop {
    struct scl_emit_loop loops[3];
    LLVMValueRef limits[3];
    LLVMValueRef *parameters; /* The group's, with the ids of the gang's first work-item. */
    LLVMValueRef index;       /* Of the gang in its group, as an i32. */
    LLVMValueRef count;       /* Of the gangs. */
};

/* Opens the loops at the builder's position, in a function whose parameters are `group`. In a flat layout wider than
 * one lane only the linear id advances, and the gang works out the others. */
struct scl_gang_loop scl_gang_loop_begin(struct scl_lowering *lowering, const LLVMValueRef *group);
void scl_gang_loop_end(struct scl_lowering *lowering, const struct scl_gang_loop *loop);

/* The work-items that a gang spans in dimension 0 and 1. */
unsigned scl_gang_width(struct scl_gang gang);
unsigned scl_gang_height(struct scl_gang gang);

/* The group's size in one dimension, and in all. These are constants if the variant knows them. */
LLVMValueRef scl_gang_group_size(const struct scl_lowering *lowering, const LLVMValueRef *group, unsigned dimension);
LLVMValueRef scl_gang_group_items(const struct scl_lowering *lowering, const LLVMValueRef *group);

/* Returns a copy of the group's parameters with the ids of the work-item at `local_id`. */
LLVMValueRef *scl_gang_item_parameters(struct scl_lowering *lowering, const LLVMValueRef *group,
                                       const LLVMValueRef local_id[3]);
