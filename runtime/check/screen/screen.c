/* Decides whether a screen can judge a launch, sets its run up, and then keeps or undoes what it wrote. */
#include "runtime/check/screen.h"

#include "runtime/check/checker.h"
#include "runtime/check/memory_objects.h"
#include "runtime/check/screen/state.h"
#include "runtime/check/shadow.h"
#include "runtime/process/thread.h"
#include "runtime/schedule/event.h"
#include "runtime/schedule/queue.h"

#include <sys/param.h>

// NOLINTBEGIN(performance-no-int-to-ptr): the checker keeps addresses as words.

/* The detectors whose work on each access the screen does itself. */
enum { SCREENED_KINDS = 1U << SCL_BUG_RACE | 1U << SCL_BUG_UNINITIALIZED | 1U << SCL_BUG_COMMAND_RACE };

static bool is_used(const struct scl_check_object *row)
{
    return row->is_read || row->is_written;
}

/* Where the kernel's pointer points. With shared virtual memory, that may be inside the object. */
static uint64_t address_of(const struct scl_launch_state *launch, const struct scl_memory_object *object)
{
    uint64_t address = object->extent.start;
    if (object->argument >= 0 && object->allocation && !object->views)
        memcpy(&address, launch->given.block + launch->given.info->parameters[object->argument].offset, sizeof address);
    return address;
}

static bool needs_other_detector(const struct scl_memory_object *object, uint64_t operation)
{
    return object->watchers[operation] & scl_checker_kinds() & ~(unsigned)SCREENED_KINDS || object->is_freed ||
           (operation == SCL_SITE_WRITES && object->space == SCL_IN_CONSTANT);
}

/* Where no texel is in doubt, all count as read, and the screen need not say which a sampler takes. */
static bool take_as_read(const struct scl_screened_object *image, const struct scl_allocation *allocation)
{
    if (image->set_bytes < image->bytes || image->readable_bytes < image->bytes || !allocation ||
        allocation->is_written)
        return false;
    if (image->footprint && !scl_queue_is_sole(allocation->held->context))
        return false;
    if (image->footprint)
        scl_footprint_mark(image->footprint, image->footprint->read, image->address, image->bytes, SCL_MARK_PLAIN);
    return true;
}

/* Whether the host or another command may be updating words beside the kernel. Undoing would lose those updates. */
static bool may_share_words(const struct scl_launch_state *launch, const struct scl_allocation *allocation)
{
    return launch->given.code->shares_words && ((allocation->shadow && allocation->shadow->is_shared) ||
                                                !scl_queue_is_sole(launch->given.event->queue->context));
}

/* Unless it is read, the second run will write it again. But where that writes may depend on an atomic operation. */
static bool needs_saving(const struct scl_screen_run *run, const struct scl_allocation *allocation)
{
    bool is_read = run->launch->given.info->traits.flags & SCL_KERNEL_POLLS;
    for (size_t i = 0; i < run->object_count; i++)
        is_read |= run->launch->objects[i].allocation == allocation && run->launch->given.tables->objects[i].is_read;
    return is_read;
}

/* Objects that share an allocation share its ledger. Returns false without memory. */
static bool open_ledger(struct scl_screen_run *run, size_t number)
{
    const struct scl_allocation *allocation = run->launch->objects[number].allocation;
    struct scl_screened_object *own = &run->objects[number];
    for (size_t i = 0; i < number && !own->ledger; i++)
        own->ledger = run->launch->objects[i].allocation == allocation ? run->objects[i].ledger : NULL;
    if (own->ledger)
        return true;
    bool saves = needs_saving(run, allocation);
    if (run->is_only_bounds && !saves)
        return true;
    own->ledger = scl_ledger_open((char *)allocation->start, allocation->bytes,
                                  (unsigned)__builtin_ctzll(allocation->granule_bytes));
    own->owns_ledger = own->ledger;
    if (own->ledger)
        own->ledger->saves = saves;
    return own->ledger;
}

/* Returns false if the screen cannot judge the accesses to it. */
static bool describe(struct scl_screen_run *run, size_t number)
{
    const struct scl_memory_object *object = &run->launch->objects[number];
    const struct scl_check_object *row = &run->launch->given.tables->objects[number];
    struct scl_screened_object *own = &run->objects[number];
    uint64_t address = address_of(run->launch, object);
    uint64_t bytes = object->extent.start + object->extent.bytes - address;
    *own = (struct scl_screened_object){.bytes = bytes,
                                        .readable_bytes = needs_other_detector(object, SCL_SITE_READS) ? 0 : bytes,
                                        .writable_bytes = needs_other_detector(object, SCL_SITE_WRITES) ? 0 : bytes,
                                        .set_bytes = UINT64_MAX,
                                        .granule_shift = (unsigned)__builtin_ctzll(row->granule_bytes),
                                        .is_local = object->space == SCL_IN_LOCAL,
                                        .is_image = object->space == SCL_IN_IMAGE,
                                        .address = address,
                                        .hull = {UINT64_MAX, 0},
                                        .footprint = object->states[SCL_BUG_COMMAND_RACE]};
    run->hulls[number] = own->hull;
    run->extents[number].bytes = row->is_written && run->is_only_bounds ? own->writable_bytes
                                 : run->is_only_bounds                  ? own->readable_bytes
                                                                        : bytes;
    /* In a larger object, an index of 32 bits that overflows could seem to be inside. */
    if (bytes > INT32_MAX || address % row->alignment)
        return false;
    if (object->shadow_delta && object->allocation && !run->is_only_bounds) {
        own->shadow = (const char *)(address + object->shadow_delta);
        own->set_bytes = MAX(scl_shadow_end_of_set(object->allocation->shadow), address) - address;
    }
    if (row->kind == SCL_OBJECT_SAMPLED_IMAGE && !run->is_only_bounds)
        run->extents[number].is_followed = !take_as_read(own, object->allocation);
    if (!object->allocation || !object->allocation->is_written)
        return true;
    if (may_share_words(run->launch, object->allocation) || !open_ledger(run, number))
        return false;
    if (!own->ledger)
        return true;
    /* Even a work-item's own texel needs a fence, if it wrote it through another argument. */
    if (own->is_image && !run->is_only_bounds)
        own->readable_bytes = 0;
    own->granule_shift = own->ledger->granule_shift;
    own->ledger_offset = address - object->allocation->start;
    own->writers = own->ledger->writers + (own->ledger_offset >> own->granule_shift);
    own->readers = own->ledger->readers + (own->ledger_offset >> own->granule_shift);
    run->extents[number].is_followed = true;
    return own->ledger_offset % object->allocation->granule_bytes == 0;
}

static void destroy_thread(void *argument)
{
    struct scl_screen_thread *thread = argument;
    free(thread->objects);
    free(thread->local_stamps);
    free(thread);
}

static struct scl_screen_thread *own_thread(void)
{
    struct scl_screen_thread *thread = scl_thread_get(SCL_THREAD_SCREEN);
    if (thread)
        return thread;
    thread = calloc(1, sizeof *thread);
    if (thread && scl_thread_set(SCL_THREAD_SCREEN, thread, destroy_thread))
        return thread;
    free(thread);
    return NULL;
}

static size_t local_stamp_count(const struct scl_screen_run *run, const struct scl_screened_object *object)
{
    return object->is_local && !run->is_only_bounds ? (object->bytes >> object->granule_shift) + 1 : 0;
}

/* Returns false without memory. */
static bool join(struct scl_screen_thread *thread, struct scl_screen_run *run)
{
    size_t count = 0;
    for (size_t i = 0; i < run->object_count; i++)
        count += 2 * local_stamp_count(run, &run->objects[i]);
    if (count > thread->local_stamp_count) {
        free(thread->local_stamps);
        thread->local_stamps = calloc(count, sizeof *thread->local_stamps);
        thread->local_stamp_count = thread->local_stamps ? count : 0;
    }
    free(thread->objects);
    thread->objects = calloc(run->object_count + 1, sizeof *thread->objects);
    if (!thread->objects || count > thread->local_stamp_count)
        return false;
    memcpy(thread->objects, run->objects, run->object_count * sizeof *run->objects);
    for (size_t i = 0, used = 0; i < run->object_count; i++, used += 2 * count) {
        count = local_stamp_count(run, &run->objects[i]);
        if (count) {
            thread->objects[i].writers = thread->local_stamps + used;
            thread->objects[i].readers = thread->local_stamps + used + count;
        }
    }
    thread->phases[SCL_IN_GLOBAL] = (struct scl_phase){0};
    thread->shared.extents = run->extents;
    thread->run = run;
    thread->serial = run->serial;
    return true;
}

static bool enter(void *state, struct scl_worker *worker)
{
    struct scl_screen_run *run = state;
    struct scl_screen_thread *thread = own_thread();
    if (!thread || (thread->serial != run->serial && !join(thread, run)))
        return false;
    thread->group = UINT64_MAX;
    thread->present_count = 0;
    worker->screen = &thread->shared;
    return true;
}

static void leave(void *state, bool has_ended_well)
{
    struct scl_screen_run *run = state;
    const struct scl_screen_thread *thread = scl_thread_get(SCL_THREAD_SCREEN);
    if (has_ended_well && thread && thread->present_count)
        run->has_diverged = true;
    if (!run->launch->arguments_overlap || !thread || thread->serial != run->serial)
        return;
    pthread_mutex_lock(&run->launch->lock);
    for (size_t i = 0; i < run->object_count; i++)
        run->hulls[i] = (struct scl_range){MIN(run->hulls[i].start, thread->objects[i].hull.start),
                                           MAX(run->hulls[i].end, thread->objects[i].hull.end)};
    pthread_mutex_unlock(&run->launch->lock);
}

/* Libraries keep several matrices in one buffer, and pass it for each. `restrict` holds if the parts are apart. */
static bool are_hulls_apart(const struct scl_screen_run *run)
{
    const struct scl_check_object *rows = run->launch->given.tables->objects;
    for (size_t i = 0; run->launch->arguments_overlap && i < run->object_count; i++)
        for (size_t j = 0; j < i && run->objects[i].ledger; j++) {
            const struct scl_screened_object *a = &run->objects[i], *b = &run->objects[j];
            if (a->ledger == b->ledger && (rows[i].is_written || rows[j].is_written) && run->hulls[i].end &&
                run->hulls[j].end && a->address + run->hulls[i].start < b->address + run->hulls[j].end &&
                b->address + run->hulls[j].start < a->address + run->hulls[i].end)
                return false;
        }
    return true;
}

bool scl_screen_begin_run(const struct scl_checked_launch *given, struct scl_run_observer *observer)
{
    static _Atomic uint64_t run_count;
    bool is_only_bounds = given->info->mode.variant_flags & SCL_VARIANT_ONLY_BOUNDS;
    struct scl_screen_run *run = is_only_bounds || !given->code->may_wait ? malloc(sizeof *run) : NULL;
    if (!run)
        return false;
    size_t count = given->tables->object_count;
    *run = (struct scl_screen_run){.launch = scl_launch_state_create(given),
                                   .serial = ++run_count,
                                   .is_only_bounds = is_only_bounds,
                                   .objects = calloc(count + 1, sizeof *run->objects),
                                   .extents = calloc(count + 1, sizeof *run->extents),
                                   .hulls = calloc(count + 1, sizeof *run->hulls),
                                   .next_stamp = 1};
    bool can_judge = run->launch && run->objects && run->extents && run->hulls;
    run->object_count = can_judge ? count : 0;
    for (size_t i = 0; i < run->object_count && can_judge; i++)
        if (is_used(&run->launch->given.tables->objects[i]) && run->launch->objects[i].space != SCL_IN_PRIVATE)
            can_judge = describe(run, i);
    if (can_judge)
        *observer = (struct scl_run_observer){run, NULL, enter, leave};
    else
        scl_screen_end_run(run, false);
    return can_judge;
}

static void restore(const struct scl_ledger *ledger, size_t offset_bytes, size_t bytes, void *argument)
{
    (void)argument;
    memcpy(ledger->data + offset_bytes, ledger->saved + offset_bytes, bytes);
}

static void mark_set(const struct scl_ledger *ledger, size_t offset_bytes, size_t bytes, void *argument)
{
    const struct scl_memory_object *object = argument;
    memset((char *)((uintptr_t)ledger->data + offset_bytes + object->shadow_delta), 0, bytes);
}

static bool has_unset(const struct scl_screen_run *run, const struct scl_ledger *ledger)
{
    for (size_t i = 0; i < run->object_count; i++)
        if (run->objects[i].ledger == ledger && run->objects[i].set_bytes < run->objects[i].bytes)
            return true;
    return false;
}

bool scl_screen_end_run(void *state, bool has_passed)
{
    struct scl_screen_run *run = state;
    has_passed = has_passed && !run->has_diverged && are_hulls_apart(run);
    for (size_t i = 0; i < run->object_count; i++) {
        struct scl_screened_object *own = &run->objects[i];
        if (!own->owns_ledger)
            continue;
        if (has_passed)
            scl_ledger_close(own->ledger, has_unset(run, own->ledger) ? mark_set : NULL, &run->launch->objects[i]);
        else
            scl_ledger_close(own->ledger, own->ledger->saves ? restore : NULL, NULL);
    }
    if (has_passed)
        scl_checker_count_launch();
    scl_launch_state_conclude(run->launch);
    free(run->objects);
    free(run->extents);
    free(run->hulls);
    free(run);
    return has_passed;
}

// NOLINTEND(performance-no-int-to-ptr)
