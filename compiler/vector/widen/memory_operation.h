/* The ways to move a bundle's elements between memory and one part's vectors. */
#pragma once

#include "compiler/vector/widen/widener.h"

#define SCL_MAX_FIELDS 16

struct scl_memory_operation {
    struct scl_widener *widener;
    bool is_load;
    unsigned vector;
    LLVMValueRef mask;

    LLVMValueRef address; /* In the item function: a lane's elements start `offset_bytes` from it. */
    int64_t offset_bytes;
    LLVMTypeRef element;
    unsigned element_bytes, alignment;
    unsigned span;                       /* Consecutive elements for each lane. */
    LLVMValueRef fields[SCL_MAX_FIELDS]; /* A vector for each of them: given for a store, set by a load. */
};

/* Whether the elements of all lanes lie close enough together for scl_memory_operation_block, if the shape holds. */
bool scl_memory_operation_is_block(const struct scl_memory_operation *operation);

/* Tests whether a block can be loaded whole although some lanes are inactive, which it can if it lies in one page.
 * Returns NULL if it never can. */
LLVMValueRef scl_memory_operation_needs_no_mask(const struct scl_memory_operation *operation);

/* Moves one block of memory, and shuffles. Requires: the shape holds, and the CPU can apply the mask or need not. */
void scl_memory_operation_block(struct scl_memory_operation *operation);

/* Uses each lane's own address, so it is always right. */
void scl_memory_operation_scattered(struct scl_memory_operation *operation, bool is_rare);

bool scl_memory_operation_can_mask(const struct scl_memory_operation *operation);
