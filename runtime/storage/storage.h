/* The allocations behind memory objects. None lies in the application's heap, and each has slack on both sides, so
 * that a kernel's small overrun spoils nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it is empty. */
struct scl_storage {
    void *block;
    size_t mapped_bytes;   /* 0 when the block is a slot. */
    struct scl_slab *slab; /* Then its slab. */
};

/* Returns room for `bytes`, aligned to SCL_MAX_ALIGNMENT and with any contents, or NULL without memory. `is_shared`
 * is for SVM and USM. */
char *scl_storage_init(struct scl_storage *storage, size_t bytes, bool is_shared);
void scl_storage_finish(struct scl_storage *storage);

/* Gives the system back what it can of the memory, but keeps the addresses. They must not be used again. */
void scl_storage_discard(struct scl_storage *storage);

/* Gives the system back all that is kept for later objects. */
void scl_storage_trim(void);
