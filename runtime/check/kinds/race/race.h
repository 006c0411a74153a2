/* What the files of the race detector share.
 *
 * Each group has a clock, which ticks at each synchronisation. cells.c remembers who touched memory at what time,
 * verdicts.c reports, ordering.c and publications.c follow releases and acquires, and race.c keeps the clock.
 */
#pragma once

#include "runtime/check/detector.h"

enum { SCL_RACE_SPACES = SCL_IN_PRIVATE, SCL_RACE_RECENT_WRITES = 1 << 8 };

/* How far a memory scope reaches. A plain access has none. */
enum scl_reach { SCL_REACH_NONE, SCL_REACH_SUB_GROUP, SCL_REACH_GROUP, SCL_REACH_DEVICE };

/* A *stamp* records an access. From its lowest bit it has these flags, a site, a time and a work-item. Its highest bit
 * is clear. */
enum { SCL_STAMP_REACH = 3, SCL_STAMP_WRITES = 4, SCL_STAMP_IS_ASYNCHRONOUS = 8, SCL_STAMP_FLAG_BITS = 4 };
struct scl_stamp_layout {
    unsigned time_shift, item_shift;
    uint64_t sub_group_step, group_step; /* The lowest bits of their numbers. */
    uint32_t last_time;                  /* That a stamp can hold. 0 if the launch is too large for stamps. */
};

/* The recent plain accesses to one granule of memory, as stamps. Any thread reads and writes any field. */
struct scl_cell {
    _Atomic uint64_t writer;
    _Atomic uint64_t value; /* What the writer wrote there, or a digest of it. Stored before the writer. */
    _Atomic uint64_t readers[2];
};

/* Likewise, what most memory never sees. */
struct scl_rare_cell {
    _Atomic uint64_t updates[2], loads[2]; /* Atomic operations that wrote, and that only read. */
    _Atomic uint64_t rival;                /* A write of the writer's value that is not ordered before the writer's. */
};

/* The state of an allocation or of an object in local memory. */
struct scl_cells {
    struct scl_cell *first;
    struct scl_rare_cell *_Atomic first_rare; /* Mapped by the first thread that needs one. */
    uint64_t start;                           /* The address that the first is for. */
    unsigned granule_shift;
    size_t count;
};

struct scl_race_launch {
    struct scl_stamp_layout layout;
    /* The launch state's lock guards these. */
    uint32_t release_count;
    struct scl_publications **publications; /* One for each group, or NULL. */
    /* This guards what the atomic objects pass on to other groups. It is taken before the launch state's lock. */
    pthread_mutex_t channel_lock;
    struct scl_channel_to_device *_Atomic channels; /* Or NULL. */
};

struct scl_race_thread {
    struct scl_stamp_layout layout;
    struct scl_group_ordering *ordering; /* NULL until something is released or acquired. */
    bool holds_channel_lock;

    /* A compare-and-swap that has begun, and that only writes and releases if it succeeds. */
    struct scl_access swap; /* Without an item if there is none, or its memory has no cells. */
    struct scl_ordering swap_ordering;

    /* For when a write of the same value takes their place in the cell: by a hash of that, and of the work-item too. */
    struct scl_recent_write {
        const struct scl_cell *cell;
        uint64_t stamp, value;
    } last_writes[SCL_RACE_RECENT_WRITES], replaced_writes[SCL_RACE_RECENT_WRITES];

    /* Of the running group. */
    uint32_t now;
    uint32_t barrier_time[SCL_RACE_SPACES]; /* All its accesses before this are ordered before any from now on. */
    uint64_t unshared_flags;                /* A barrier with one of these fence flags has knowledge to spread. */
    uint32_t copy_time;                     /* Of the newest asynchronous copy. */
    size_t copy_count, copy_capacity;
    struct scl_pending_copy {
        uint32_t time, site;
        uint64_t event;
    } *copies; /* Oldest first. */
};

struct scl_race_item {
    uint32_t copy_time;                       /* Of the asynchronous copy that it is doing its share of, or 0. */
    uint32_t sub_group_time[SCL_RACE_SPACES]; /* Its sub-group's accesses before this are ordered before its own. */
    uint32_t image_time;                      /* It can read back the texels that it wrote before this. */
    uint32_t wait, wait_before_update;  /* 1 + its last site with SCL_SITE_AWAITS_ALIKE: now, and at its last update. */
    bool has_new_accesses;              /* Plain ones, since its last release. */
    struct scl_item_ordering *ordering; /* NULL until it releases or acquires something. */
};

/* An access, as it is judged against a cell. */
struct scl_stamped_access {
    struct scl_item_state *item;
    struct scl_race_thread *group;
    const struct scl_race_item *own;
    enum scl_memory_space space; /* Whose fence flag orders it. */
    uint64_t stamp;
    const struct scl_access *event;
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

static inline enum scl_reach scl_race_reach(uint64_t scope)
{
    return scope == SCL_SCOPE_DEVICE || scope == SCL_SCOPE_ALL_DEVICES ? SCL_REACH_DEVICE
           : scope == SCL_SCOPE_GROUP                                  ? SCL_REACH_GROUP
                                                                       : SCL_REACH_SUB_GROUP;
}

static inline uint64_t scl_stamp_item(const struct scl_stamped_access *access, uint64_t stamp)
{
    return stamp >> access->group->layout.item_shift;
}

static inline uint64_t scl_stamp_site(const struct scl_stamped_access *access, uint64_t stamp)
{
    return (stamp & ((UINT64_C(1) << access->group->layout.time_shift) - 1)) >> SCL_STAMP_FLAG_BITS;
}

static inline uint32_t scl_stamp_time(const struct scl_stamped_access *access, uint64_t stamp)
{
    return (uint32_t)(stamp >> access->group->layout.time_shift) & access->group->layout.last_time;
}

/* The least reach that takes in the work-items of both. */
static inline enum scl_reach scl_stamp_distance(const struct scl_stamped_access *access, uint64_t a, uint64_t b)
{
    const struct scl_stamp_layout *layout = &access->group->layout;
    return (a ^ b) >= layout->group_step       ? SCL_REACH_DEVICE
           : (a ^ b) >= layout->sub_group_step ? SCL_REACH_GROUP
                                               : SCL_REACH_SUB_GROUP;
}

static inline bool scl_stamp_is_from_group(const struct scl_stamped_access *access, uint64_t stamp)
{
    return (stamp ^ access->stamp) < access->group->layout.group_step;
}

/* cells.c */
void scl_cells_observe(const struct scl_access *access);
void scl_cells_unmap_rare(const struct scl_cells *cells);

/* verdicts.c. Each takes the stamp of the other access. */
void scl_verdict_race(const struct scl_stamped_access *access, uint64_t earlier);
void scl_verdict_same_value(const struct scl_stamped_access *access, uint64_t earlier);
void scl_verdict_seed(const struct scl_stamped_access *access, uint64_t earlier);
void scl_verdict_wait(const struct scl_stamped_access *access, uint64_t earlier);
void scl_verdict_own_texel(const struct scl_stamped_access *access, uint64_t earlier);

/* Serves benign races too. */
bool scl_verdict_follows_from(const struct scl_launch_state *launch, const struct scl_hit *hit,
                              const struct scl_hit *cause);

/* ordering.c */
void scl_ordering_release(struct scl_item_state *item, const struct scl_ordering *write);
void scl_ordering_acquire(struct scl_item_state *item, const struct scl_ordering *read);
void scl_ordering_fence(struct scl_item_state *item, const struct scl_ordering *fence);

/* Between these, no other group acquires from an object that the write may release to. */
void scl_ordering_hold(struct scl_item_state *item, const struct scl_ordering *write);
void scl_ordering_let_go(struct scl_thread_state *thread);

/* Whether the access's work-item has acquired a release that followed the earlier one. */
bool scl_ordering_is_published(const struct scl_stamped_access *access, uint64_t earlier);

/* What any work-item at the barrier knows, all do after it. */
void scl_ordering_share(struct scl_thread_state *thread, const struct scl_barrier *barrier);
void scl_ordering_end_thread(struct scl_thread_state *thread);
void scl_ordering_finish(struct scl_launch_state *launch);
