/* A *region* is memory that the driver hands out: a shared allocation, or a memory object that owns its bytes. It knows
 * which commands use it, and which parts the host has mapped. Unless a function says otherwise, it requires the lock.
 */
#pragma once

#include "runtime/check/application/breakpoint.h"
#include "runtime/check/application/history.h"
#include "runtime/check/application/seal.h"
#include "runtime/check/application/watch.h"
#include "runtime/check/shadow.h"
#include "runtime/memory/shared.h"

/* A mapping as the host sees it, from when its map is enqueued. */
struct scl_window {
    struct scl_link link;
    struct scl_mapping mapping;
    struct scl_stamp *stamp; /* Of the map, until the host knows that it has ended. Then NULL. */
    uint32_t call;
    bool is_closing; /* Its unmap is enqueued. */
};

struct scl_region {
    struct scl_shadow shadow; /* First, since objects and allocations know the region by it. */
    atomic_size_t references;
    struct scl_history_owner owner;
    bool is_for_device; /* The host may never touch it. */
    bool has_atomics;   /* The host and kernels may order each other through it. */

    bool is_dead;
    bool has_served; /* A command has used it that is no map or unmap. */
    struct scl_history history;
    struct scl_list windows;
    size_t window_count, unopened_count;
    uint32_t map_call, unmap_call; /* The latest, or 0. */
    size_t pending_count;          /* Of the commands that use it and have not ended. */

    /* Only for a shared allocation. */
    struct scl_link in_shared;
    struct scl_stamp **users; /* Retained. Commands that the host may not have waited for. */
    size_t user_count, user_capacity;

    /* These belong to runtime/check/application/mapping.c. */
    struct scl_watch watch;
    bool is_watched;
    struct scl_seal seal;       /* The rest are only for lent memory. */
    struct scl_range stale;     /* Commands have written this since the host last had it. */
    struct scl_stamp *borrower; /* Retained, or NULL. The latest command to use it, until the host has waited. */
    uint32_t stale_call, seal_call;
    bool is_changed;                   /* By the host, without a map. */
    pid_t lender;                      /* The thread that made the object. */
    struct scl_breakpoint *breakpoint; /* On the first stale byte, or NULL. */
};

/* Thread-safe, and they accept NULL. */
static inline struct scl_region *scl_region_from(struct scl_shadow *shadow)
{
    return (struct scl_region *)shadow;
}
struct scl_region *scl_region_retain(struct scl_region *region);
void scl_region_release(struct scl_region *region);

/* The live shared allocation around an address, or NULL. Hold no lock. */
struct scl_region *scl_region_at(const void *address);

/* The hooks of runtime/memory/observer.h. They take the lock. */
bool scl_region_attach(cl_mem memory, bool is_written);
void scl_region_detach(cl_mem memory);
bool scl_region_attach_shared(struct scl_shared *shared);
void scl_region_retire_shared(struct scl_shadow *shadow);
void scl_region_detach_shared(struct scl_shadow *shadow);

/* Returns NULL without memory. `stamp` is NULL for a blocking map. */
struct scl_window *scl_region_add_window(struct scl_region *region, const struct scl_mapping *mapping,
                                         struct scl_stamp *stamp, uint32_t call);

/* Marks the newest window that starts at `start` as closing, and returns it; or NULL. `memory` is NULL for SVM. */
struct scl_window *scl_region_claim_window(struct scl_region *region, cl_mem memory, const char *start);
void scl_region_remove_window(struct scl_region *region, struct scl_window *window);

/* The call of a map that has a byte of the range, or 0. */
uint32_t scl_region_find_map_call(const struct scl_region *region, struct scl_range range);

void scl_region_add_user(struct scl_region *region, const struct scl_node *node);

/* Reports a command that needs the allocation, unless all precede the node or, without one, the host has waited. */
void scl_region_check_free(struct scl_region *region, const struct scl_node *node, uint32_t call);

bool scl_region_any_shared(void);

/* Calls `visit` for each live shared allocation. */
void scl_region_visit_shared(void (*visit)(struct scl_region *, void *), void *argument);

/* Code that nobody watches may write any shared allocation. */
void scl_region_expose_shared(void);

/* For a child process. */
void scl_region_abandon_shared(void);
