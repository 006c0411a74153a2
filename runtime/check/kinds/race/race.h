/* What the files of the race detector share.
 *
 * Each group has a clock, which ticks at each synchronisation. cells.c remembers who touched memory at what time,
 * ordering.c follows releases and acquires, and race.c keeps the clock.
 */
#pragma once

#include "runtime/check/detector.h"

enum { SCL_RACE_SPACES = SCL_IN_PRIVATE, SCL_RACE_SYNC_SLOTS = 1 << 12, SCL_RACE_MOST_COPIES = 64 };

/* A *stamp* records an access. From its lowest bit it has flags, a site, a time and a work-item. */
enum { SCL_STAMP_FLAG_BITS = 4 };
struct scl_stamp_layout {
    unsigned time_shift, item_shift;
    uint64_t group_step; /* The lowest bit of the group's number. */
    uint32_t last_time;  /* That a stamp can hold. 0 if the launch is too large for stamps. */
};

/* The recent accesses to one granule of memory, as stamps. Any thread reads and writes any field. */
struct scl_cell {
    _Atomic uint64_t writer;
    _Atomic uint64_t value;      /* What the writer wrote there, or a digest of it. Stored before the writer. */
    _Atomic uint64_t sharers[2]; /* Reads, atomic operations, and a rival writer of the same value. */
};

/* The state of an allocation or of an object in local memory. */
struct scl_cells {
    struct scl_cell *first;
    uint64_t start; /* The address that the first is for. */
    unsigned granule_shift;
    size_t bytes; /* Of all the cells. */
};

/* The newest release that a work-item is known to follow, among those that reach the device and those within its group.
 * Releases are numbered through the launch. */
struct scl_knowledge {
    uint32_t device, group;
};

struct scl_race_launch {
    struct scl_stamp_layout layout;
    /* By a hash of the address: the two newest releases there, a half each. Each only rises. */
    _Atomic uint64_t released_at[SCL_RACE_SYNC_SLOTS];
    /* The launch state's lock guards these. */
    uint32_t release_count;
    struct scl_publications **publications; /* One for each group, or NULL. */
};

struct scl_race_thread {
    struct scl_stamp_layout layout;
    /* Of the running group. */
    uint32_t now;
    uint32_t barrier_time[SCL_RACE_SPACES]; /* All its accesses before this are ordered before any from now on. */
    bool has_synchronised;                  /* Some work-item knows or has released something. */
    struct scl_knowledge *released_at;      /* SCL_RACE_SYNC_SLOTS of them, or NULL. */
    uint32_t copy_time;                     /* Of the newest asynchronous copy. */
    unsigned copy_count;
    struct scl_pending_copy {
        uint32_t time, site;
        uint64_t event;
    } copies[SCL_RACE_MOST_COPIES];
};

struct scl_race_item {
    uint32_t copy_time;                       /* Of the asynchronous copy that it is doing its share of, or 0. */
    uint32_t sub_group_time[SCL_RACE_SPACES]; /* Its sub-group's accesses before this are ordered before its own. */
    struct scl_knowledge known;
    struct scl_knowledge seen;                      /* What an acquiring fence would add. */
    struct scl_knowledge fenced;                    /* What any atomic write of its own releases. */
    struct scl_knowledge released, released_before; /* By the operation in progress, and at its address until then. */
    bool has_new_accesses;                          /* Plain ones, since its last release. */
};

static inline struct scl_race_launch *scl_race_launch(const struct scl_launch_state *launch)
{
    return launch->states[SCL_BUG_RACE];
}

static inline struct scl_race_thread *scl_race_thread(const struct scl_thread_state *thread)
{
    return thread->states[SCL_BUG_RACE];
}

static inline struct scl_race_item *scl_race_item(const struct scl_item_state *item)
{
    return (struct scl_race_item *)item->thread->item_states[SCL_BUG_RACE] + item->local_id;
}

static inline bool scl_race_reaches_device(uint64_t scope)
{
    return scope == SCL_SCOPE_DEVICE || scope == SCL_SCOPE_ALL_DEVICES;
}

/* cells.c */
void scl_cells_observe(const struct scl_access *access);

/* ordering.c */
void scl_ordering_release(struct scl_item_state *item, const struct scl_ordering *write);
void scl_ordering_acquire(struct scl_item_state *item, const struct scl_ordering *read);
void scl_ordering_fence(struct scl_item_state *item, const struct scl_ordering *fence);

/* Whether `item` has acquired a release that followed what the work-item `id` did at `time`. */
bool scl_ordering_is_published(const struct scl_item_state *item, uint64_t id, uint32_t time);

/* What any work-item at the barrier knows, all do after it. */
void scl_ordering_share(struct scl_thread_state *thread, const struct scl_barrier *barrier);
void scl_ordering_finish(struct scl_launch_state *launch);
