/* The ways to move an interleaved group's elements between memory and the fields of one of the gang's vectors. */
#pragma once

#include "compiler/vector/widen/widener.h"

struct scl_memory_operation {
    struct scl_widener *widener;
    const struct scl_access_plan *plan;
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

/* Emits the test of whether a block lies in one page, so that it can be loaded whole although some lanes are inactive.
 */
LLVMValueRef scl_memory_operation_in_one_page(const struct scl_memory_operation *operation);

/* Moves one block of memory, and shuffles. Requires: the address is affine, and the CPU can apply the mask or need not.
 */
void scl_memory_operation_block(struct scl_memory_operation *operation);

/* Uses each lane's own address, so it is always right. */
void scl_memory_operation_scattered(struct scl_memory_operation *operation, enum scl_access_form form);
