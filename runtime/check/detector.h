/* A *detector* finds one kind of bug. It is a file in kinds/ and a row of abi/bug_kinds.def.
 *
 * The checker calls its hooks, any of which may be NULL, and keeps its state. It reports through scl_findings_add while
 * a kernel runs, and else through scl_host_report. A hook that is given a thread state, a work-item or an access runs
 * on that thread, beside other threads of the launch.
 */
#pragma once

#include "runtime/check/checker.h"
#include "runtime/check/events.h"
#include "runtime/check/findings.h"
#include "runtime/check/report.h"

struct scl_detector {
    /* It runs even if its kind is not asked for, since it keeps the process safe or the shadows right. */
    bool is_always_on;

    /* The sizes of its state, which starts as zeros: in launch->states and thread->states, and for each work-item of a
     * group in thread->item_states. The hooks follow, and nothing else may. */
    size_t launch_state_bytes, thread_state_bytes, item_state_bytes;

    /* A thread begins anew for each run of groups that it takes. */
    void (*begin_launch)(struct scl_launch_state *launch);
    void (*end_launch)(struct scl_launch_state *launch);
    void (*begin_thread)(struct scl_thread_state *thread);
    void (*end_thread)(struct scl_thread_state *thread);
    void (*begin_group)(struct scl_thread_state *thread);
    void (*end_group)(struct scl_thread_state *thread); /* Not after a fault. */

    /* Comes before any access to the object, and may call scl_detector_watch. Each thread adds its own objects in local
     * memory. For any other, `thread` is NULL and no other thread is adding one. Returns false without memory. */
    bool (*add_object)(struct scl_launch_state *launch, struct scl_thread_state *thread,
                       struct scl_memory_object *object);

    /* An access goes through these in turn. The first that returns false suppresses it, and no other is told. */
    bool (*permit_stray)(const struct scl_access *access); /* Any that is outside its extent, or not aligned. */
    bool (*permit)(const struct scl_access *access);       /* One that it watches. */
    void (*observe)(const struct scl_access *access);      /* Likewise. */

    /* These follow, if it is permitted, for the write of a copy or a fill and for an access to an image. */
    void (*copy)(const struct scl_access *write, uint64_t origin);
    void (*texel)(struct scl_texel_access *texel);

    /* In place of all those, for a texel that the image does not have. */
    void (*stray_texel)(const struct scl_texel_access *texel);

    /* Each work-item arrives at a barrier of its group. The first to leave any barrier passes it for all. */
    void (*arrive)(struct scl_item_state *item, const struct scl_barrier *barrier);
    void (*pass)(struct scl_item_state *item, const struct scl_barrier *barrier);

    /* Between these, a work-item's accesses are its share of an asynchronous copy. */
    void (*begin_share)(struct scl_item_state *item);
    void (*end_share)(struct scl_item_state *item);

    void (*release)(struct scl_item_state *item, const struct scl_ordering *write); /* Before any atomic write. */
    void (*acquire)(struct scl_item_state *item, const struct scl_ordering *read);  /* After any atomic read. */
    void (*fence)(struct scl_item_state *item, const struct scl_ordering *fence);

    /* In the host program. */
    void (*refuse_call)(const char *call, const char *status, const char *reason);
    void (*end_process)(void);

    /* The last two are only asked about its own kind. Whether to drop a hit that its probe has found. */
    bool (*ignores_probe)(const struct scl_item_state *item);

    /* Whether a finding only follows from another of the launch, and is to be left out. */
    bool (*follows_from)(const struct scl_launch_state *launch, const struct scl_hit *hit, const struct scl_hit *cause);
};

#define SCL_BUG(id, name, level, parts, summary)                                                                       \
    SCL_IF_IN_RUNTIME_##parts(extern const struct scl_detector scl_detector_##id;)
#include "abi/bug_kinds.def"
#undef SCL_BUG

/* Asks to be told of the accesses to the object that have any of these flags of SCL_SITE_OPERATION. */
static inline void scl_detector_watch(struct scl_memory_object *object, enum scl_bug kind, uint64_t flags)
{
    for (uint64_t operation = 0; operation <= SCL_SITE_OPERATION; operation++)
        object->watchers[operation] |= operation & flags ? 1U << kind : 0;
}
