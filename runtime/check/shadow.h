/* What the checker knows of memory between launches: which bytes were never written, and which are mapped.
 *
 * While the checker is on, each shared allocation has a shadow, and so has each memory object that owns its bytes. A
 * function that takes a memory object takes any. Thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/memory/mapping.h"

struct scl_shadow {
    char *data, *mirror; /* As in a memory object. */
    size_t bytes;
    cl_mem memory;         /* NULL for a shared allocation. */
    bool is_lent;          /* The mirror is the application's own memory. */
    bool is_shared;        /* The host may write it at any time, without a map. */
    atomic_bool is_needed; /* It was reported as freed too soon, so its commands still run as if it had not been. */

    /* The rest belongs to runtime/check/shadow.c, and is guarded by its lock. */
    struct scl_link link;
    char *bits;                                                 /* Touched only where something is or was unset. */
    enum { SCL_ALL_SET, SCL_ALL_UNSET, SCL_SPELLED_OUT } state; /* In the first two, `bits` is zeros. */
    size_t set_bytes;           /* When it is spelled out, so many from the start are known to be set. */
    size_t search_budget_bytes; /* While it is shared and holds poison. */
    struct scl_list mappings;
};

/* Takes one whose first fields are set, and the rest zeros. Returns false without memory. */
bool scl_shadow_init(struct scl_shadow *shadow, bool is_written);

/* Comes when its memory object dies, and before the next. */
void scl_shadow_withdraw(struct scl_shadow *shadow);
void scl_shadow_finish(struct scl_shadow *shadow);

/* Returns NULL for NULL, and for a pipe. */
struct scl_shadow *scl_shadow_of(cl_mem memory);

/* From the address of a byte to that of its shadow, which kernels may then change; or 0 for NULL. */
uint64_t scl_shadow_open(struct scl_shadow *shadow);

/* An address below which all is set, or 0 for NULL. Its time is spread over what has been written. */
uint64_t scl_shadow_end_of_set(struct scl_shadow *shadow);

/* Says which bits are unset. Accepts NULL. */
void scl_shadow_restore(struct scl_shadow *shadow, const void *bits);

/* A command has written a box: with a copy of `from`, unless `source` is NULL. */
void scl_shadow_write(struct scl_shadow *target, struct scl_rectangle to, struct scl_shadow *source,
                      struct scl_rectangle from, struct scl_extent extent);
void scl_shadow_write_all(struct scl_shadow *shadow);

/* Finds what the host has written to shared memory. This reads the memory, and the next two may write it. */
void scl_shadow_catch_up(struct scl_shadow *shadow);

/* A map or an unmap has completed. */
void scl_shadow_map(struct scl_shadow *shadow, const struct scl_mapping *mapping);
void scl_shadow_unmap(struct scl_shadow *shadow, const struct scl_mapping *mapping);

/* Copies up to `most` of the mappings that are in effect, and returns how many. Accepts NULL. */
size_t scl_shadow_list_mappings(struct scl_shadow *shadow, struct scl_mapping *mappings, size_t most);

/* Gives the flags of a mapping that forbids a command to read or to write the box, or 0. */
cl_map_flags scl_shadow_find_objection(struct scl_shadow *shadow, struct scl_rectangle rectangle,
                                       struct scl_extent extent, bool writes);

/* The object that the address lies in or just past, held; or NULL. */
cl_mem scl_shadow_hold_at(uint64_t address);

extern const struct scl_fork_handlers scl_shadow_fork_handlers;
