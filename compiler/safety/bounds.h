/* Gives each pointer in the item function the bounds of the object that it came from.
 *
 * They travel beside it through offsets, phis and selects. A pointer that is loaded from memory, or made from an
 * integer, gets those of the object of its address space that it points into, or just past; else it gets none.
 */
#pragma once

#include "compiler/lowering.h"

/* Two i64 values, and the object's place in scl_bounds_finder.objects as an i32, or -1. */
struct scl_bounds {
    LLVMValueRef start, bytes, object;
};

struct scl_bounds_finder {
    struct scl_lowering *lowering;
    struct scl_list objects; /* Parameters, private variables and constants. */
    struct scl_map known;
};

/* Requires: everything is inlined, and the queries are bound. */
struct scl_bounds_finder scl_bounds_begin(struct scl_lowering *lowering);

/* The result is available wherever the pointer is. Moves the builder. */
struct scl_bounds scl_bounds_of(struct scl_bounds_finder *finder, LLVMValueRef pointer);

/* Emits the i1 that says whether `bytes` bytes at `pointer` lie within the bounds. */
LLVMValueRef scl_bounds_contain(struct scl_unit *unit, struct scl_bounds bounds, LLVMValueRef pointer,
                                LLVMValueRef bytes);
