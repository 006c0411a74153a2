/* What a command does with memory, as it tells the tools that follow it. */
#pragma once

#include "abi/record.h"
#include "runtime/memory/transfer.h"

enum scl_use_kind {
    /* These have a box. A copy lists its read and then its write. */
    SCL_USE_READS,
    SCL_USE_WRITES,
    SCL_USE_MAPS,
    SCL_USE_UNMAPS, /* For SVM, only the box's start is known. */

    /* These have a memory object or an address. */
    SCL_USE_PASSES,  /* To a kernel that the checker follows. */
    SCL_USE_EXPOSES, /* To code that nobody follows. */
    SCL_USE_FREES,

    /* These have neither. */
    SCL_USE_EXPOSES_ALL,  /* Code that nobody follows may have any address. */
    SCL_USE_READS_ALL,    /* Any shared allocation may be read for a capture. */
    SCL_USE_REACHES_HOST, /* A checked kernel has a pointer into the host's own memory. */
    SCL_USE_CALLS_HOST,
};

struct scl_use {
    enum scl_use_kind kind;
    struct scl_place place;
    struct scl_extent extent;
    cl_map_flags flags;
};

static inline void scl_use_add(struct scl_record *uses, struct scl_use use)
{
    scl_record_append(uses, (struct scl_bytes){(const char *)&use, sizeof use});
}

/* Returns an array of them, whose data the caller frees. Accepts NULL. */
static inline struct scl_record scl_use_list(const struct scl_command *command)
{
    struct scl_record uses = {0};
    if (command && command->hooks->list_uses)
        command->hooks->list_uses(command, &uses);
    return uses;
}
