/* The state of a launch's screen, and of each thread's part in it.
 *
 * A *phase* is a group's time between two barriers that fence an address space. Each takes a fresh range of 32-bit
 * *stamps*: two that stand for several work-items, and then one for each. A granule of memory keeps the stamps of its
 * last writer and its last readers. A stamp from the group's earlier phases comes before any access of this one.
 */
#pragma once

#include "abi/screen.h"
#include "runtime/check/footprint.h"
#include "runtime/check/screen/ledger.h"
#include "runtime/check/state.h"

/* From the start of a phase. */
enum { SCL_STAMP_OF_READERS, SCL_STAMP_OF_ATOMICS, SCL_STAMP_OF_FIRST_ITEM };

/* These belong to no phase, and so come before nothing. */
#define SCL_STAMP_OF_ALL_READERS UINT32_MAX
#define SCL_STAMP_OF_ALL_ATOMICS (UINT32_MAX - 1)
#define SCL_STAMP_OF_SAVING (UINT32_MAX - 2) /* A thread is saving the granule before its first atomic update. */

struct scl_phase {
    uint32_t group_start, start, end; /* `end` is that of the stamps which the thread owns. */
};

/* What an access to an object needs. Offsets are from where the kernel's pointer points. */
struct scl_screened_object {
    uint64_t bytes;
    uint64_t readable_bytes, writable_bytes; /* The same, or 0 if another detector would have to see the access. */
    uint64_t set_bytes;                      /* So many are known to be set. */
    uint32_t *writers, *readers;             /* NULL if the launch does not write it. */
    unsigned granule_shift;
    bool is_local, is_image, owns_ledger;
    struct scl_ledger *ledger; /* Or NULL. */
    uint64_t ledger_offset;
    const char *shadow;
    uint64_t address;
    struct scl_range
        hull; /* Of the offsets that have been touched, if it has a ledger. Each thread first keeps its own. */
    const struct scl_footprint *footprint; /* Or NULL. */
};

struct scl_screen_run {
    struct scl_launch_state *launch;
    uint64_t serial; /* Among the process's. */
    bool is_only_bounds;
    size_t object_count;
    struct scl_screened_object *objects; /* Without the stamps of local memory. */
    struct scl_screen_extent *extents;
    struct scl_range *hulls;     /* Of all threads, if arguments overlap. The launch state's lock guards them. */
    _Atomic uint64_t next_stamp; /* For global memory. Threads take blocks of them by adding. */
    atomic_bool has_diverged;    /* Set by a thread whose last group ended with work-items at a barrier. */
};

struct scl_screen_thread {
    struct scl_screen shared;
    struct scl_screen_run *run;
    uint64_t serial; /* Of the run that the objects are for. */
    struct scl_screened_object *objects;
    uint32_t *local_stamps; /* They only rise, so none needs clearing for a new group or launch. */
    size_t local_stamp_count;

    uint64_t group; /* UINT64_MAX before the first. */
    uint32_t item_count, phase_stamps;
    struct scl_phase phases[2]; /* For local and for global memory. */

    /* At the barrier that the group is gathering at. */
    uint32_t present_count;
    uint64_t barrier, agreed;
    uint64_t has_arrived[SCL_MAX_WORK_GROUP_SIZE / 64 + 1]; /* A bit for each work-item. */
};

/* phases.c. Gives up if the group before has diverged. */
void scl_phases_begin_group(struct scl_screen_thread *thread, uint64_t group);

static inline struct scl_screen_thread *scl_screen_thread(const struct scl_worker *worker)
{
    struct scl_screen_thread *thread = (struct scl_screen_thread *)worker->screen;
    if (__builtin_expect(thread->group != worker->group, false))
        scl_phases_begin_group(thread, worker->group);
    return thread;
}
