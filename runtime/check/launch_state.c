/* Sets up the checking of a launch, of each thread's part in it, and of each group and work-item. */
#include "runtime/check/detectors.h"
#include "runtime/check/memory_objects.h"
#include "runtime/process/thread.h"

#include <sys/mman.h>
#include <sys/param.h>

/* Each detector's state starts at a multiple of this. */
enum { STATE_ALIGNMENT = alignof(max_align_t) };

struct scl_launch_state *scl_launch_state_create(const struct scl_checked_launch *given)
{
    size_t offsets[SCL_BUG_COUNT], bytes = sizeof(struct scl_launch_state);
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++) {
        offsets[kind] = roundup(bytes, STATE_ALIGNMENT);
        bytes = offsets[kind] + scl_detectors.of[kind].launch_state_bytes;
    }
    struct scl_launch_state *launch = calloc(1, bytes);
    if (!launch)
        return NULL;
    const uint64_t *groups = given->range->group_count, *items = given->range->local_size;
    *launch = (struct scl_launch_state){.given = *given,
                                        .group_count = groups[0] * groups[1] * groups[2],
                                        .most_group_items = items[0] * items[1] * items[2],
                                        .stops = scl_checker_stops(),
                                        .lock = PTHREAD_MUTEX_INITIALIZER};
    launch->local_bits = scl_launch_state_bits_for(launch->most_group_items);
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++)
        launch->states[kind] = (char *)launch + offsets[kind];
    SCL_EACH_DETECTOR (detector, begin_launch)
        detector->begin_launch(launch);
    if (!scl_memory_objects_describe(launch)) {
        scl_launch_state_conclude(launch);
        return NULL;
    }
    return launch;
}

void scl_launch_state_conclude(struct scl_launch_state *launch)
{
    if (!launch)
        return;
    SCL_EACH_DETECTOR (detector, end_launch)
        detector->end_launch(launch);
    scl_findings_deliver(launch);
    scl_memory_objects_finish(launch);
    free(launch);
}

const struct scl_span *scl_launch_state_spans(const struct scl_launch_state *launch)
{
    return launch->spans;
}

static void destroy_thread_state(void *argument)
{
    struct scl_thread_state *thread = argument;
    if (thread->private_shadow)
        munmap(thread->private_shadow, thread->private_shadow_bytes);
    free(thread);
}

static struct scl_thread_state *own_thread_state(void)
{
    struct scl_thread_state *thread = scl_thread_get(SCL_THREAD_CHECKER);
    if (thread)
        return thread;
    thread = aligned_alloc(alignof(struct scl_thread_state), sizeof *thread);
    if (thread)
        memset(thread, 0, offsetof(struct scl_thread_state, sink));
    if (thread && scl_thread_set(SCL_THREAD_CHECKER, thread, destroy_thread_state))
        return thread;
    free(thread);
    return NULL;
}

/* Private variables are all on the stack, or with fibers, all in the arena. */
static bool shadow_private_memory(struct scl_thread_state *thread, const struct scl_worker *worker)
{
    struct scl_span extent = worker->private_bytes
                                 ? (struct scl_span){(uintptr_t)worker->private_arena, worker->private_bytes}
                                 : worker->stack;
    if (extent.bytes > thread->private_shadow_bytes) {
        char *mapping =
            mmap(NULL, extent.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapping == MAP_FAILED)
            return false;
        if (thread->private_shadow)
            munmap(thread->private_shadow, thread->private_shadow_bytes);
        thread->private_shadow = mapping;
        thread->private_shadow_bytes = extent.bytes;
    }
    thread->private_delta = (uintptr_t)thread->private_shadow - extent.start;
    return true;
}

/* Places the detectors' states in one block. Returns false without memory. */
static bool allocate_states(struct scl_thread_state *thread)
{
    size_t item_offsets[SCL_BUG_COUNT], offsets[SCL_BUG_COUNT], bytes = 0;
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++) {
        item_offsets[kind] = bytes;
        bytes += roundup(scl_detectors.of[kind].item_state_bytes * thread->launch->most_group_items, STATE_ALIGNMENT);
    }
    thread->item_states_bytes = bytes;
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++) {
        offsets[kind] = bytes;
        bytes += roundup(scl_detectors.of[kind].thread_state_bytes, STATE_ALIGNMENT);
    }
    thread->storage = malloc(bytes + 1);
    if (!thread->storage)
        return false;
    memset(thread->storage + thread->item_states_bytes, 0, bytes - thread->item_states_bytes);
    for (enum scl_bug kind = 0; kind < SCL_BUG_COUNT; kind++) {
        thread->item_states[kind] = thread->storage + item_offsets[kind];
        thread->states[kind] = thread->storage + offsets[kind];
    }
    return true;
}

bool scl_launch_state_enter(struct scl_launch_state *launch, struct scl_worker *worker)
{
    struct scl_thread_state *thread = own_thread_state();
    if (!thread)
        return false;
    memset(thread, 0, offsetof(struct scl_thread_state, private_shadow));
    thread->launch = launch;
    thread->sites = launch->given.tables->sites;
    thread->worker = worker;
    if (!allocate_states(thread))
        return false;
    SCL_EACH_DETECTOR (detector, begin_thread)
        detector->begin_thread(thread);
    thread->items = malloc(launch->most_group_items * sizeof *thread->items);
    thread->local_shadow = malloc(worker->local_bytes + 1);
    return thread->items && thread->local_shadow && shadow_private_memory(thread, worker) &&
           scl_memory_objects_place(thread);
}

static void end_group(struct scl_thread_state *thread)
{
    if (thread->has_group)
        SCL_EACH_DETECTOR (detector, end_group)
            detector->end_group(thread);
}

void scl_launch_state_leave(bool has_ended_well)
{
    struct scl_thread_state *thread = scl_thread_get(SCL_THREAD_CHECKER);
    if (!thread || !thread->storage)
        return;
    if (has_ended_well)
        end_group(thread);
    SCL_EACH_DETECTOR (detector, end_thread)
        detector->end_thread(thread);
    scl_findings_forget_hitters(thread);
    free(thread->objects ? thread->objects - 1 : NULL);
    free(thread->strays);
    free(thread->items);
    free(thread->local_shadow);
    free(thread->storage);
    thread->storage = NULL;
}

static void begin_group(struct scl_thread_state *thread, uint64_t group)
{
    const struct scl_launch *range = thread->launch->given.range;
    end_group(thread);
    thread->has_group = true;
    thread->group = group;
    thread->item_count = 1;
    for (uint64_t d = 0, rest = group; d < 3; rest /= range->group_count[d++])
        thread->item_count *= (uint32_t)MIN(range->local_size[d], range->global_size[d] - rest % range->group_count[d] *
                                                                                              range->local_size[d]);
    thread->barrier_count = thread->waiting_count = 0;
    memset(thread->storage, 0, thread->item_states_bytes);
    for (uint32_t i = 0; i < thread->item_count; i++)
        thread->items[i] = (struct scl_item_state){.shared = {.sink = (uintptr_t)thread->sink,
                                                              .private_delta = thread->private_delta,
                                                              .arguments_overlap = thread->launch->arguments_overlap},
                                                   .thread = thread,
                                                   .id = group << thread->launch->local_bits | i,
                                                   .local_id = i};
    SCL_EACH_DETECTOR (detector, begin_group)
        detector->begin_group(thread);
}

struct scl_check_item *scl_host_check_begin(struct scl_worker *worker, uint64_t group, uint64_t local_id)
{
    (void)worker;
    struct scl_thread_state *thread = scl_thread_get(SCL_THREAD_CHECKER);
    if (!thread->has_group || thread->group != group)
        begin_group(thread, group);
    return &thread->items[local_id].shared;
}
