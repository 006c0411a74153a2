/* Room for small memory objects, far from the application's heap. A slab is a mapping between guards, cut into slots of
 * one size. All that describes it lies elsewhere, so a kernel that overruns a slot can spoil only another. Thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"

#include <stdbool.h>
#include <stddef.h>

#define SCL_SLAB_MOST_BYTES ((size_t)2 << 20)

struct scl_slab;

/* Returns room for `bytes`, at most SCL_SLAB_MOST_BYTES, with slack on both sides, or NULL without memory. It is
 * aligned to SCL_MAX_ALIGNMENT, and has any contents.
 *
 * Shared allocations have slabs of their own. They keep their slots long after they are freed, and would otherwise keep
 * ever more pages that other objects have touched. */
char *scl_slab_allocate(size_t bytes, bool is_shared, struct scl_slab **slab);
void scl_slab_free(struct scl_slab *slab, char *slot);

/* Gives every slot the wide slack, however many there are. Call it before any is allocated. */
void scl_slab_keep_apart(void);

/* Whether that has been done, and so no page has bytes of two objects. */
bool scl_slab_are_apart(void);

/* Unmaps the empty slabs, of which some are otherwise kept. */
void scl_slab_trim(void);

extern const struct scl_fork_handlers scl_slab_fork_handlers;
