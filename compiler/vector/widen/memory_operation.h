/* The ways to move an interleaved group's elements between memory and the fields of one of the gang's vectors. */
#pragma once

#include "compiler/vector/widen/widener.h"

/* See window.c. */
struct scl_window {
    LLVMValueRef start;
    LLVMValueRef offsets; /* Each lane's, in bytes from there. */
    unsigned vectors;
};

/* See pieces.c. */
struct scl_piece {
    LLVMValueRef base; /* The leader's address in lane 0, if that were part of it. */
    LLVMValueRef mask;
};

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
    unsigned span;        /* Consecutive elements for each lane. */
    unsigned spare_bytes; /* At the end of a load's last word: they are not needed, and may not be there. */
    LLVMValueRef fields[SCL_MAX_FIELDS]; /* A vector for each of them: given for a store, set by a load. */
    struct scl_window window;
    struct scl_piece pieces[2];
};

/* Lane k's elements start at start + indices[k] * scale_bytes, with the index extended by its sign. */
struct scl_lane_offsets {
    LLVMValueRef start; /* NULL if the address does not have that form. */
    LLVMValueRef indices;
    int64_t scale_bytes;
};

/* memory_operation.c. The address of the byte that lies `bytes` into the elements, given the leader's. */
LLVMValueRef scl_memory_operation_offset(const struct scl_memory_operation *operation, LLVMValueRef pointer,
                                         int64_t bytes);

/* Loads a `type`, or stores `value`. `pointer` is one address, or with a vector of them this gathers. */
LLVMValueRef scl_memory_operation_move(const struct scl_memory_operation *operation, LLVMTypeRef type,
                                       LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef mask);

/* Emits the test of whether bytes lie in one page, so that all can be loaded if any can. */
LLVMValueRef scl_widen_is_in_one_page(struct scl_widener *widener, LLVMValueRef start, int64_t bytes);

/* Moves one block, and shuffles. Requires: the address is affine, and the CPU can apply the mask or need not. */
void scl_memory_operation_block(struct scl_memory_operation *operation);

/* The same from another address than that of the first lane. */
void scl_memory_operation_block_at(struct scl_memory_operation *operation, LLVMValueRef base);

/* scattered.c. The first is for the byte that lies `bytes` into the elements. */
struct scl_lane_offsets scl_memory_operation_offsets(const struct scl_memory_operation *operation, int64_t bytes);

/* Uses each lane's own address, so it is always right. */
void scl_memory_operation_scattered(struct scl_memory_operation *operation, enum scl_access_form form);

/* Goes lane by lane. Requires: the address is affine, and all lanes are active. */
void scl_memory_operation_spaced(struct scl_memory_operation *operation);

/* window.c. The first returns the test of whether the second may follow. Requires: the plan has a window. */
LLVMValueRef scl_window_open(struct scl_memory_operation *operation, unsigned vectors);
void scl_window_load(struct scl_memory_operation *operation);

/* pieces.c. Likewise, if the plan tries two pieces. */
LLVMValueRef scl_pieces_find(struct scl_memory_operation *operation);
void scl_pieces_move(struct scl_memory_operation *operation);
