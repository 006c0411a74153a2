/* The state of the instrumenter while it makes a screen, and what these files share. */
#pragma once

#include "abi/screen.h"
#include "compiler/check/screen.h"

/* Where a pointer lies. No address is involved, so a private variable can still become registers. */
struct scl_screened_pointer {
    struct scl_values objects;  /* Those that it may have come from. None if that is not known. */
    LLVMValueRef object;        /* The number of the one that it did, as a word. */
    LLVMValueRef offset, bytes; /* In what it may reach, and the size of that. */
    LLVMValueRef member_offset; /* If that is an array in the object, where it starts. Else NULL. */
    LLVMValueRef shadow;        /* If it is private and unset bits matter, the same place in the variable's shadow. */
    uint64_t step_bytes;        /* A power of two that divides both offsets. */
};

struct scl_screener {
    struct scl_instrumenter *checker;
    bool is_only_bounds;
    struct scl_map numbers;  /* From each object, as a word. */
    struct scl_map pointers; /* To a struct scl_screened_pointer. */
    LLVMValueRef extents;
    struct scl_map fields; /* From a constant offset in those to its load, which is in the entry block. */
};

/* screen.c. These emit at the builder's position. The first gives up unless the i1 holds. */
void scl_screen_require(struct scl_screener *screener, LLVMValueRef condition);
void scl_screen_give_up(struct scl_screener *screener);

/* `host` is one of the two functions of abi/screen.h that serve lanes. It hears of the work-item if `is_told`. */
void scl_screen_tell(struct scl_screener *screener, enum scl_primitive host, LLVMValueRef is_told, LLVMValueRef subject,
                     LLVMValueRef value);

/* A field of an object's struct scl_screen_extent. */
LLVMValueRef scl_screen_extent(struct scl_screener *screener, LLVMValueRef object, size_t field_bytes);

/* pointers.c. The result's values are available wherever the pointer is. Moves the builder. */
const struct scl_screened_pointer *scl_screen_trace(struct scl_screener *screener, LLVMValueRef pointer);

/* Emits the i1 that says whether the pointer may reach so many bytes. */
LLVMValueRef scl_screen_fits(struct scl_instrumenter *checker, const struct scl_screened_pointer *pointer,
                             LLVMValueRef bytes);

/* accesses.c */
void scl_screen_load(struct scl_screener *screener, LLVMValueRef load);
void scl_screen_store(struct scl_screener *screener, LLVMValueRef store);
void scl_screen_copy(struct scl_screener *screener, LLVMValueRef call);

/* The first emits that field of the object's extent, as an i1. The second tells the host of an access, if
 * `is_told` is NULL or holds. Where only bounds matter, it does so for a write that may need undoing. */
LLVMValueRef scl_screen_is_followed(struct scl_screener *screener, LLVMValueRef object);
void scl_screen_touch(struct scl_screener *screener, enum scl_screen_operation kind, LLVMValueRef is_told,
                      LLVMValueRef object, LLVMValueRef offset, LLVMValueRef bytes);
