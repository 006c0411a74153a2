/* Hides and shows allocations, as an observer of memory and of commands. */
#include "runtime/memory/separate_svm.h"

#include "runtime/device/profile.h"
#include "runtime/memory/observer.h"
#include "runtime/memory/use.h"
#include "runtime/schedule/observer.h"

#include <pthread.h>
#include <sys/param.h>

/* Each command that names an allocation copies so much of it twice. */
enum { MOST_HIDDEN_BYTES = 1 << 20 };

/* What an allocation's `shadow` leads to. */
struct allocation {
    struct scl_link link;
    char *start;
    size_t bytes;
    size_t user_count; /* Running commands, maps, and buffers made of it. */
    size_t map_count;
    bool is_hidden, is_freed, is_forgotten;
    char saved[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards the rest, and every allocation. */
static struct scl_list hidden;
static size_t roaming_count; /* Of running launches that may follow any pointer. */

static void lock_all(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_all(void)
{
    pthread_mutex_unlock(&lock);
}

const struct scl_fork_handlers scl_separate_svm_fork_handlers = {lock_all, unlock_all, unlock_all};

static void hide_if_idle(struct allocation *allocation)
{
    if (allocation->user_count || roaming_count || allocation->is_hidden || allocation->is_freed)
        return;
    memcpy(allocation->saved, allocation->start, allocation->bytes);
    memset(allocation->start, 0, allocation->bytes);
    allocation->is_hidden = true;
    scl_list_append(&hidden, &allocation->link);
}

static void show(struct allocation *allocation)
{
    if (!allocation->is_hidden)
        return;
    memcpy(allocation->start, allocation->saved, allocation->bytes);
    allocation->is_hidden = false;
    scl_list_remove(&hidden, &allocation->link);
}

/* Returns the allocation around the address, or NULL. */
static struct allocation *enter(const void *address, bool maps)
{
    struct scl_shared shared;
    struct allocation *allocation =
        scl_shared_find(address, &shared) && !shared.is_freed ? (struct allocation *)shared.shadow : NULL;
    if (!allocation)
        return NULL;
    lock_all();
    allocation->user_count += 1 + maps;
    allocation->map_count += maps;
    show(allocation);
    unlock_all();
    return allocation;
}

static void leave(struct allocation *allocation, bool unmaps)
{
    if (!allocation)
        return;
    lock_all();
    unmaps = unmaps && allocation->map_count;
    allocation->user_count -= 1 + unmaps;
    allocation->map_count -= unmaps;
    hide_if_idle(allocation);
    bool is_last =
        allocation->is_forgotten && !allocation->is_hidden && allocation->user_count == allocation->map_count;
    unlock_all();
    if (is_last)
        free(allocation);
}

static bool create_memory(cl_mem memory, bool is_written)
{
    (void)is_written;
    if (memory->uses_svm && !memory->parent)
        memory->shadow = (struct scl_shadow *)enter(memory->data, false);
    return true;
}

static void destroy_memory(cl_mem memory)
{
    leave((struct allocation *)memory->shadow, false);
}

static bool allocate(struct scl_shared *shared)
{
    if (shared->type != SCL_SHARED_SVM)
        return true;
    size_t bytes = MIN(shared->bytes, MOST_HIDDEN_BYTES);
    struct allocation *allocation = malloc(sizeof *allocation + bytes);
    if (!allocation)
        return false;
    *allocation = (struct allocation){.start = shared->start, .bytes = bytes};
    shared->shadow = (struct scl_shadow *)allocation;
    lock_all();
    hide_if_idle(allocation);
    unlock_all();
    return true;
}

static void retire(struct scl_shadow *shadow)
{
    lock_all();
    show((struct allocation *)shadow);
    ((struct allocation *)shadow)->is_freed = true;
    unlock_all();
}

static void forget(struct scl_shadow *shadow)
{
    struct allocation *allocation = (struct allocation *)shadow;
    lock_all();
    allocation->is_forgotten = true;
    allocation->user_count++;
    unlock_all();
    leave(allocation, false);
}

/* What a running event's `observed` leads to. */
struct visit {
    bool roams;
    size_t count;
    struct {
        struct allocation *allocation;
        bool unmaps;
    } list[];
};

/* Those that only such a launch has needed stay shown, so that the next one finds little to do. */
static void roam(void)
{
    lock_all();
    roaming_count++;
    while (hidden.first)
        show(SCL_ELEMENT(hidden.first, struct allocation, link));
    unlock_all();
}

static cl_int begin(cl_event event)
{
    struct scl_record listed = scl_use_list(event->queue->mode & CL_QUEUE_ON_DEVICE ? NULL : event->command);
    const struct scl_use *uses = (const void *)listed.data;
    size_t count = listed.size / sizeof *uses;
    struct visit *visit = event->observed =
        listed.failed ? NULL : calloc(1, sizeof *visit + count * sizeof *visit->list);
    for (size_t i = 0; visit && i < count; i++) {
        if (!uses[i].place.memory && uses[i].place.rectangle.start) {
            visit->list[visit->count].allocation = enter(uses[i].place.rectangle.start, uses[i].kind == SCL_USE_MAPS);
            visit->list[visit->count++].unmaps = uses[i].kind == SCL_USE_UNMAPS;
        }
        visit->roams |= uses[i].kind == SCL_USE_EXPOSES_ALL || uses[i].kind == SCL_USE_READS_ALL;
    }
    if (visit && visit->roams)
        roam();
    free(listed.data);
    return visit ? CL_COMPLETE : CL_OUT_OF_HOST_MEMORY;
}

static void end(cl_event event, cl_int status)
{
    (void)status;
    struct visit *visit = event->observed;
    if (visit && visit->roams) {
        lock_all();
        roaming_count--;
        unlock_all();
    }
    for (size_t i = 0; visit && i < visit->count; i++)
        leave(visit->list[i].allocation, visit->list[i].unmaps);
    free(visit);
}

void scl_separate_svm_attach(void)
{
    static const struct scl_memory_observer of_memory = {create_memory, destroy_memory, allocate, retire, forget};
    static const struct scl_schedule_observer of_schedule = {.begun = begin, .ended = end};
    if (!scl_profile()->separate_memory || !scl_profile()->svm || scl_schedule_observer)
        return;
    scl_memory_observer = &of_memory;
    scl_schedule_observer = &of_schedule;
}
