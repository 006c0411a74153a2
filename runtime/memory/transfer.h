/* The commands that copy and fill. Each holds its objects, and is NULL without memory. */
#pragma once

#include "runtime/memory/memory.h"
#include "runtime/memory/rectangle.h"
#include "runtime/schedule/command.h"

#define SCL_MAX_PATTERN_BYTES 128

struct scl_use;

/* One end of a transfer. */
struct scl_place {
    cl_mem memory; /* What keeps the bytes alive, or NULL if they are the application's. */
    struct scl_rectangle rectangle;
};

struct scl_command *scl_transfer_create_copy(struct scl_place to, struct scl_place from, struct scl_extent extent);

/* The same, but it writes to no page that already holds the right bytes. */
struct scl_command *scl_transfer_create_update(struct scl_place to, struct scl_place from, struct scl_extent extent);

/* Copies the pattern, whose size is 3 or a power of two. */
struct scl_command *scl_transfer_create_fill(struct scl_place to, struct scl_extent extent, const void *pattern,
                                             size_t pattern_bytes);

/* The same for a colour, as clEnqueueFillImage takes it. */
struct scl_command *scl_transfer_create_color_fill(struct scl_place to, struct scl_extent extent, const void *color);

/* Makes a transfer tell an observer of this use, in place of its own. Takes the command, which may be NULL. */
struct scl_command *scl_transfer_explain(struct scl_command *command, const struct scl_use *purpose);
