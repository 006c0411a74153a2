/* Gives each pointer in the item function the bounds of the object that it came from.
 *
 * They travel beside it through offsets, phis and selects. A pointer that is loaded from memory, or made from an
 * integer, gets those of the object of its address space that it points into, or just past; else it gets none.
 */
#pragma once

#include "compiler/lower/lowering.h"

/* Two i64 values, and the object's place in scl_bounds_finder.objects as an i32, or -1. */
struct scl_bounds {
    LLVMValueRef start, bytes, object;
};

struct scl_bounds_finder {
    struct scl_lowering *lowering;
    struct scl_values objects; /* Parameters, private variables and constants. */
    struct scl_map known;
    struct scl_map unexposed; /* The variables that no pointer which is looked up can point into. */
    /* If set, this finds the objects other than private variables, by emitting code. For a load, it may instead
     * give any object that it knows the pointer to have strayed from. */
    struct scl_bounds (*look_elsewhere)(void *context, LLVMValueRef pointer);
    void *context;
};

/* Keeps the optimiser from deciding a test of bounds one way and the access another. Do this first. */
void scl_bounds_settle(struct scl_lowering *lowering, LLVMValueRef function);

/* Requires: everything that accesses memory is inlined. */
struct scl_bounds_finder scl_bounds_begin(struct scl_lowering *lowering);

/* Adds the variables of another function, whose parameters and results get their bounds from scl_bounds_give. */
void scl_bounds_add_function(struct scl_bounds_finder *finder, LLVMValueRef function);
void scl_bounds_give(struct scl_bounds_finder *finder, LLVMValueRef pointer, struct scl_bounds bounds);

/* The one pointer that this is an offset, a cast or a mark of; or NULL. */
LLVMValueRef scl_bounds_source(LLVMValueRef pointer);

/* The result is available wherever the pointer is. Moves the builder. */
struct scl_bounds scl_bounds_of(struct scl_bounds_finder *finder, LLVMValueRef pointer);

/* `phis` may lack its object. */
void scl_bounds_add_incoming(struct scl_bounds phis, struct scl_bounds incoming, LLVMBasicBlockRef from);

/* Emits the i1 that says whether `bytes` bytes at `pointer` lie within the bounds. */
LLVMValueRef scl_bounds_contain(struct scl_unit *unit, struct scl_bounds bounds, LLVMValueRef pointer,
                                LLVMValueRef bytes);
