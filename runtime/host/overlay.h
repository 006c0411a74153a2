/* A private view of the process's memory: it reads what is there, and keeps its own writes to itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as zeros. For one thread. */
struct scl_overlay {
    struct scl_overlay_page *pages; /* A hash table of those that have been written. */
    size_t count, capacity;
};

/* Returns where to find the byte at `address`, or NULL without memory. Lowers `*bytes` to those that follow it there.
 */
char *scl_overlay_find(struct scl_overlay *overlay, const char *address, size_t *bytes, bool writes);

void scl_overlay_finish(struct scl_overlay *overlay);
