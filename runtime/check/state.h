/* What the checker knows of a running launch, whatever kinds of bug it looks for.
 *
 * The *launch state* is shared by all threads. Each has a *thread state*, and runs one group at a time. Beside these,
 * each detector has state of its own, in the arrays that are indexed by kind.
 */
#pragma once

#include "abi/bug_kinds.h"
#include "runtime/check/launch_state.h"

#include <pthread.h>
#include <stdalign.h>

/* In the order of the fence flags' bits. */
enum scl_memory_space { SCL_IN_LOCAL, SCL_IN_GLOBAL, SCL_IN_IMAGE, SCL_IN_PRIVATE, SCL_IN_CONSTANT };

/* The site flags by which a detector chooses the accesses that it watches. */
enum { SCL_SITE_OPERATION = SCL_SITE_READS | SCL_SITE_WRITES | SCL_SITE_ATOMIC };

/* The extent of the object that stands for all of the host's own memory. */
#define SCL_HOST_MEMORY_BYTES (UINT64_C(1) << 62)

/* A buffer, an image, a variable or an allocation, as one thread sees it. */
struct scl_memory_object {
    struct scl_check_extent extent;
    uint64_t shadow_delta;                     /* 0 if it has no shadow, and is all set. */
    unsigned watchers[SCL_SITE_OPERATION + 1]; /* For each operation, the kinds that are told of it. */
    void *states[SCL_BUG_COUNT];               /* Not owned, since the struct is copied. */
    enum scl_memory_space space;
    const char *noun, *name;
    int argument; /* Or -1. */
    cl_mem_flags flags;
    bool is_freed;
    struct scl_allocation *allocation; /* NULL unless other threads can reach it. */
    const struct scl_image_view *views;
};

/* The bytes of one allocation that the launch can reach, through however many objects. */
struct scl_allocation {
    struct scl_allocation *next;
    uint64_t start, bytes;
    cl_mem held;               /* Or NULL. */
    struct scl_shadow *shadow; /* Or NULL. */
    bool is_written;
    uint64_t granule_bytes;      /* Divides the address and the size of each access, by the objects met so far. */
    void *states[SCL_BUG_COUNT]; /* Each is NULL or from malloc, and is freed when the launch has ended. */
};

struct scl_launch_state {
    struct scl_checked_launch given;
    struct scl_memory_object *objects; /* One for each of the tables', as far as it is the same on every thread. */
    struct scl_span *spans;
    uint64_t group_count, most_group_items;
    unsigned local_bits;    /* That a local id needs. */
    bool arguments_overlap; /* As in struct scl_check_item. */
    bool stops;             /* A debugger is to be stopped at each bug. */
    void *states[SCL_BUG_COUNT];

    pthread_mutex_t lock; /* Guards the rest. Detectors may use it too, but not while they report. */
    struct scl_allocation *allocations;
    struct scl_finding *findings;
};

struct scl_item_state {
    struct scl_check_item shared;
    struct scl_thread_state *thread;
    uint64_t id; /* The group's number, then `local_bits` for the local id. */
    uint32_t local_id;
};

enum { SCL_REMEMBERED_HITS = 16 };

struct scl_thread_state {
    struct scl_launch_state *launch;
    const struct scl_check_site *sites;
    struct scl_worker *worker;
    struct scl_memory_object *objects; /* Element -1 is nothing. Those found by address follow the tables'. */
    size_t object_count, object_capacity;
    struct scl_item_state *items;
    char *local_shadow;
    uint64_t private_delta;
    void *states[SCL_BUG_COUNT];
    void *item_states[SCL_BUG_COUNT]; /* Each is an array, by local id. */
    char *storage;                    /* Holds both, the work-items' first. */
    size_t item_states_bytes;
    struct scl_hitters *hitters[SCL_REMEMBERED_HITS];
    struct scl_stray *strays; /* Or NULL. */

    /* Of the running group. */
    bool has_group;
    uint64_t group;
    uint32_t item_count;
    uint32_t barrier_count, waiting_count;

    /* Kept from launch to launch. */
    char *private_shadow;
    size_t private_shadow_bytes;
    alignas(SCL_MAX_ALIGNMENT) char sink[SCL_CHECK_SINK_BYTES];
};

/* That any number below `count` fits in. */
static inline unsigned scl_launch_state_bits_for(uint64_t count)
{
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

static inline const struct scl_check_place *scl_launch_state_place(const struct scl_launch_state *launch, uint64_t site)
{
    return &launch->given.tables->places[launch->given.tables->sites[site].place];
}

/* Takes the number that the kernel knows it by. */
static inline const struct scl_memory_object *scl_thread_state_object(const struct scl_thread_state *thread,
                                                                      uint64_t number)
{
    return &thread->objects[(int32_t)number];
}
