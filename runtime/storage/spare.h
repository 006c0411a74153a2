/* A few large mappings that objects have finished with. Programs often free a buffer and make another, and clearing new
 * pages takes longer than filling them. Beyond 64 MiB, the system may take their pages back at any time. Thread-safe,
 * and lock-free.
 */
#pragma once

#include "runtime/storage/storage.h"

#include <stdbool.h>

/* Takes over a mapping, and keeps or unmaps it. */
void scl_spare_give(struct scl_storage storage);

/* Finds a mapping of at least `bytes`, with any contents. */
bool scl_spare_take(struct scl_storage *storage, size_t bytes);
