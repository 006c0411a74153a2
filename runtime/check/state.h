/* What the files of the checker share while a launch runs.
 *
 * An *inspection* belongs to the launch, and an *inspector* to a thread, which runs one group at a time.
 */
#pragma once

#include "runtime/check/checker.h"
#include "runtime/check/launch_state.h"
#include "runtime/memory/mapping.h"

#include <pthread.h>
#include <stdalign.h>

/* In the order of the fence flags' bits. */
enum scl_memory_space { SCL_IN_LOCAL, SCL_IN_GLOBAL, SCL_IN_IMAGE, SCL_IN_PRIVATE, SCL_IN_CONSTANT };
enum { SCL_SHARED_SPACES = SCL_IN_PRIVATE, SCL_MOST_MAPPINGS = 8, SCL_SYNC_SLOTS = 1 << 12 };

/* The recent accesses to one granule of memory, as stamps (races.c). Any thread reads and writes any field. */
struct scl_cell {
    _Atomic uint64_t writer;
    _Atomic uint64_t value;      /* What the writer wrote there, or a digest of it. Stored before the writer. */
    _Atomic uint64_t sharers[2]; /* Reads, atomic operations, and a rival writer of the same value. */
};

/* An object, as one thread sees it. */
struct scl_memory_object {
    struct scl_check_extent extent;
    uint64_t shadow_delta;  /* 0 if it has no shadow, and is all set. */
    struct scl_cell *cells; /* The first is that of `cells_start`. NULL if it cannot have a race. */
    uint64_t cells_start;
    unsigned granule_shift;
    uint64_t watched; /* The site flags that make an access worth a closer look. */
    enum scl_memory_space space;
    const char *noun, *name;
    int argument; /* Or -1. */
    cl_mem_flags flags;
    bool is_freed;
    const struct scl_region *region;
    const struct scl_image_view *views;
};

/* The bytes of one allocation that the launch can reach, through however many objects. */
struct scl_region {
    struct scl_region *next;
    uint64_t start, bytes;
    cl_mem held; /* Or NULL. */
    bool is_written;
    uint64_t granule_bytes;
    struct scl_cell *cells;
    size_t mapping_count;
    struct scl_mapping mappings[SCL_MOST_MAPPINGS];
};

/* The newest release that a work-item is known to follow, among those that reach the device and those within its group.
 * Releases are numbered through the launch. */
struct scl_knowledge {
    uint32_t device, group;
};

struct scl_launch_state {
    struct scl_checked_launch launch;
    struct scl_memory_object
        *subjects; /* One for each object of the tables, as far as it is the same on every thread. */
    struct scl_span *spans;
    uint64_t group_count;
    unsigned time_shift, item_shift, local_bits;
    uint32_t last_time; /* That a stamp can hold. 0 if races are not looked for. */
    bool stops;

    /* SCL_SYNC_SLOTS of them, by a hash of the address: the two newest releases there, a half each. Each only rises. */
    _Atomic uint64_t *released_at;

    pthread_mutex_t lock; /* Guards the rest. */
    uint32_t release_count;
    struct scl_publications **publications; /* One for each group, or NULL. */
    struct scl_region *regions;
    struct scl_finding *findings;
};

struct scl_item {
    struct scl_check_item shared;
    struct scl_thread_state *inspector;
    uint64_t id; /* The group's number, then `local_bits` for the local id. */
    uint32_t local_id;
    uint32_t copy_time;                         /* Of the asynchronous copy that it is doing its share of, or 0. */
    uint32_t sub_group_time[SCL_SHARED_SPACES]; /* Its sub-group's accesses before this are ordered before its own. */
    struct scl_knowledge known;
    struct scl_knowledge seen;                      /* What an acquiring fence would add. */
    struct scl_knowledge fenced;                    /* What any atomic write of its own releases. */
    struct scl_knowledge released, released_before; /* By the operation in progress, and at its address until then. */
    bool has_new_accesses;                          /* Plain ones, since its last release. */
    bool is_misled;                                 /* A read out of bounds has given it a zero. */
    uint32_t unset_use; /* The site where it was last reported to use an unset value, or 0. */
};

struct scl_pending_copy {
    uint32_t time, site;
    uint64_t event;
};

/* Where the group's work-items are gathering. */
struct scl_gathering {
    uint32_t count, first_item;
    uint64_t site, agreed;
};

enum { SCL_MOST_PENDING_COPIES = 64, SCL_REMEMBERED_HITS = 16 };

struct scl_thread_state {
    struct scl_launch_state *inspection;
    const struct scl_check_site *sites;
    struct scl_worker *worker;
    struct scl_memory_object
        *subjects; /* Element -1 is nothing. Those that were found by address follow the tables'. */
    size_t subject_count, subject_capacity;
    struct scl_item *items;
    char *local_shadow;
    struct scl_cell *local_cells;
    uint64_t private_delta;

    /* Of the running group. */
    bool has_group;
    uint64_t group;
    uint32_t item_count;
    uint32_t now;
    uint32_t barrier_time[SCL_SHARED_SPACES]; /* All its accesses before this are ordered before any from now on. */
    uint32_t barrier_count;
    bool has_synchronised; /* Some work-item knows or has released something. */
    bool has_diverged;
    struct scl_gathering gathering;
    struct scl_knowledge *released_at; /* SCL_SYNC_SLOTS of them, or NULL. */
    struct scl_pending_copy copies[SCL_MOST_PENDING_COPIES];
    unsigned copy_count;
    uint32_t copy_time;                 /* Of the newest. */
    const char *source, *source_shadow; /* Of the copy between its two checks. Either may be NULL. */
    struct scl_hitters *hitters[SCL_REMEMBERED_HITS];

    /* Kept from launch to launch. */
    char *private_shadow;
    size_t private_shadow_bytes;
    alignas(SCL_MAX_ALIGNMENT) char scratch[SCL_CHECK_SCRATCH_BYTES];
};

static inline bool scl_looks_for(enum scl_bug kind)
{
    return scl_checker_kinds() & 1U << kind;
}

/* memory_objects.c */
bool scl_memory_objects_describe(struct scl_launch_state *inspection);
void scl_memory_objects_finish(struct scl_launch_state *inspection);

/* Gives a thread its own, with the local and private ones placed. */
bool scl_memory_objects_place(struct scl_thread_state *inspector);

/* The image whose views these are, or NULL. Like scl_host_check_find, it may move the inspector's subjects. */
const struct scl_memory_object *scl_memory_objects_find_image(struct scl_thread_state *inspector,
                                                              const struct scl_image_view *views);

/* accesses.c: all that follows a check of bounds. Returns whether the access may be made. */
bool scl_access_inspect(struct scl_item *item, uint64_t site, const struct scl_memory_object *subject, uint64_t address,
                        uint64_t bytes);

/* races.c */
void scl_races_inspect(struct scl_item *item, uint64_t site, const struct scl_memory_object *subject, uint64_t address,
                       uint64_t bytes);

/* ordering.c */

/* Whether `item` has acquired a release that followed what the work-item `id` did at `time`. */
bool scl_ordering_is_published(const struct scl_item *item, uint64_t id, uint32_t time);

/* The work-items have met at a barrier that orders memory if `flags` is not 0. */
void scl_ordering_share(struct scl_item *items, uint32_t count, uint64_t flags);
void scl_ordering_finish(struct scl_launch_state *inspection);

/* barriers.c */
void scl_barriers_end_group(struct scl_thread_state *inspector);

/* findings.c */
struct scl_hit {
    enum scl_bug kind;
    uint64_t site;
    const struct scl_memory_object *subject; /* Or NULL. */
    uint64_t cause;                          /* The site whose line, with the subject, tells this bug from others. */
    uint64_t item_count;                     /* If not 0, so many work-items are at fault, in place of this one. */
    bool is_before;      /* It is before the subject's start, which is another bug than one past the end. */
    bool is_consequence; /* Of a bug that is reported. It is not shown, and nor is what follows from it. */
    /* Where in the subject, if `element_bytes` is not 0. */
    int64_t offset_bytes;
    uint64_t extent_bytes, element_bytes;
    const char *remark; /* A line in place of that, or NULL. */
    /* Another place to show, if `note` is not NULL. */
    const char *note;
    uint64_t other_site, other_item;
};

/* `other_item` for a note that is about no work-item. */
#define SCL_NO_ITEM UINT64_MAX

/* Counts a work-item's meeting with a bug. The message is only formatted if this is the one to be shown. */
void scl_findings_add(struct scl_item *item, const struct scl_hit *hit, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void scl_findings_forget_hitters(struct scl_thread_state *inspector);
void scl_findings_deliver(struct scl_launch_state *inspection);

/* report.c */

/* A subject's name in quotes, or else what it is. */
struct scl_title {
    char text[96];
};
struct scl_title scl_report_title(const struct scl_memory_object *subject);
void scl_report_deliver(const struct scl_launch_state *inspection, const struct scl_hit *hit, uint64_t item,
                        const char *message, uint64_t identity);
