/* Attaches the checker to the scheduler and to memory, and follows what the host learns of its commands. */
#include "runtime/check/application/application.h"

#include "runtime/check/application/commands.h"
#include "runtime/check/application/handles.h"
#include "runtime/check/application/leniency.h"
#include "runtime/check/application/lock.h"
#include "runtime/check/checker.h"
#include "runtime/check/host_report.h"
#include "runtime/memory/observer.h"
#include "runtime/storage/slab.h"

#include <pthread.h>
#include <stdarg.h>

bool scl_application_is_watched;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void scl_application_lock(void)
{
    pthread_mutex_lock(&lock);
}

void scl_application_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void resume_in_child(void)
{
    scl_commands_abandon_all();
    scl_application_unlock();
}

const struct scl_fork_handlers scl_application_fork_handlers = {scl_application_lock, scl_application_unlock,
                                                                resume_in_child};

uint32_t scl_application_call(const char *name, const char *kernel)
{
    return scl_application_is_watched ? scl_calls_capture(name, kernel) : 0;
}

void scl_application_flush(cl_command_queue queue)
{
    if (!scl_application_is_watched)
        return;
    scl_application_lock();
    if (queue->observed)
        scl_order_flush(queue->observed);
    scl_watch_settle();
    scl_application_unlock();
}

static void warn_of_unflushed(uint32_t command, const char *name)
{
    if (command)
        scl_host_report(&(struct scl_host_bug){SCL_BUG_PORTABILITY, scl_calls_capture(name, NULL),
                                               .others = {{command, "the command"}}},
                        "%s waits for a command whose queue nothing has flushed, and which may never start", name);
}

/* `name` is that of a call that could have waited for ever for want of a flush, or NULL. */
static void learn(struct scl_node *node, cl_int status, const char *name)
{
    if (!node || status > CL_RUNNING)
        return;
    scl_application_lock();
    const struct scl_stamp *unflushed = scl_order_learn(node, status <= CL_COMPLETE);
    uint32_t command = unflushed && name ? unflushed->call : 0;
    scl_watch_review_all();
    scl_application_unlock();
    warn_of_unflushed(command, name);
}

void scl_application_begin_wait(cl_event event)
{
    scl_commands_count_wait();
    if (event->queue)
        scl_application_flush(event->queue);
}

void scl_application_waited(cl_event event, const char *name)
{
    if (scl_application_is_watched)
        learn(scl_commands_node(event), CL_COMPLETE, name);
}

/* One look at an event is no wait. */
void scl_application_queried(cl_event event, cl_int status, const char *name)
{
    if (scl_application_is_watched)
        learn(scl_commands_node(event), status, name && scl_commands_count_query(event) ? name : NULL);
}

static void call_back(cl_event event, cl_int status)
{
    scl_handles_trust(&event->object);
    learn(scl_commands_node(event), status, NULL);
}

void scl_application_learn_all(void)
{
    if (!scl_application_is_watched)
        return;
    scl_application_lock();
    scl_order_learn_all();
    scl_watch_review_all();
    scl_application_unlock();
}

struct scl_node *scl_application_begin_finish(cl_command_queue queue)
{
    if (!scl_application_is_watched)
        return NULL;
    scl_commands_count_wait();
    scl_application_lock();
    struct scl_node *finish = queue->observed ? scl_order_create_node(0) : NULL;
    if (finish) {
        scl_order_flush(queue->observed);
        scl_order_follow_timeline(finish, queue->observed);
    }
    scl_application_unlock();
    return finish;
}

void scl_application_end_finish(struct scl_node *finish, const char *name)
{
    if (!finish)
        return;
    scl_application_lock();
    if (finish->horizon == UINT64_MAX)
        scl_order_learn_all();
    uint32_t command = 0;
    for (size_t i = 0; i < finish->awaited.count; i++) {
        const struct scl_stamp *unflushed = scl_order_learn(finish->awaited.list[i], true);
        command = unflushed ? unflushed->call : command;
    }
    scl_order_release(finish);
    scl_watch_review_all();
    scl_application_unlock();
    warn_of_unflushed(command, name);
}

static void CL_CALLBACK before_memory_destructor(cl_mem memory, void *unused)
{
    (void)memory, (void)unused;
    scl_application_learn_all();
}

static void CL_CALLBACK before_context_destructor(cl_context context, void *unused)
{
    (void)context, (void)unused;
    scl_application_learn_all();
}

void scl_application_expect_destructor(struct scl_object *object, struct scl_destructors *destructors)
{
    if (scl_application_is_watched)
        scl_destructors_push(destructors,
                             object->kind == SCL_KIND_MEMORY ? (void (*)(void))before_memory_destructor
                                                             : (void (*)(void))before_context_destructor,
                             NULL);
}

void scl_application_create_user_event(cl_event event)
{
    if (scl_application_is_watched && event)
        scl_commands_create_user(event);
}

void scl_application_end_user_event(cl_event event)
{
    if (scl_application_is_watched)
        scl_commands_end_user(event);
}

void scl_application_cancel_map(const struct scl_mapping *mapping)
{
    struct scl_region *region = !scl_application_is_watched ? NULL
                                : mapping->memory           ? scl_region_from(scl_shadow_of(mapping->memory))
                                                            : scl_region_at(mapping->rectangle.start);
    if (!region)
        return;
    scl_application_lock();
    struct scl_window *window = scl_region_claim_window(region, mapping->memory, mapping->rectangle.start);
    /* Looking for poison reads the memory, so it must not be protected. */
    scl_watch_stop(&region->watch);
    scl_shadow_unmap(&region->shadow, mapping);
    if (window)
        scl_region_remove_window(region, window);
    scl_application_unlock();
}

void scl_application_check_free(const void *pointer, const char *name)
{
    struct scl_region *region = scl_application_is_watched ? scl_region_at(pointer) : NULL;
    if (!region || region->shadow.data != pointer || !scl_checker_looks_for(SCL_BUG_LIFETIME))
        return;
    uint32_t call = scl_calls_capture(name, NULL);
    scl_application_lock();
    scl_region_check_free(region, NULL, call);
    scl_application_unlock();
}

void scl_application_warn(const char *name, const char *format, ...)
{
    if (!scl_application_is_watched)
        return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    scl_host_report(&(struct scl_host_bug){SCL_BUG_PORTABILITY, .call = scl_calls_capture(name, NULL)}, "%s", message);
}

static void deliver_incidents(void)
{
    scl_application_lock();
    scl_watch_settle();
    scl_application_unlock();
}

void scl_application_attach(void)
{
    static const struct scl_memory_observer of_memory = {scl_region_attach, scl_region_detach, scl_region_attach_shared,
                                                         scl_region_retire_shared, scl_region_detach_shared};
    static const struct scl_schedule_observer of_schedule = {
        .created = scl_commands_create,
        .linked = scl_commands_link,
        .followed = scl_commands_follow,
        .begun = scl_commands_begin,
        .part_begun = scl_commands_begin_part,
        .part_ended = scl_commands_end_part,
        .ended = scl_commands_end,
        .calling_back = call_back,
        .destroyed = scl_commands_destroy,
        .queue_destroyed = scl_commands_destroy_queue,
    };
    if (!scl_checker_kinds())
        return;
    scl_calls_init();
    scl_protection_init(deliver_incidents);
    if (scl_checker_kinds() & (1U << SCL_BUG_MAPPING | 1U << SCL_BUG_HOST_RACE))
        scl_slab_keep_apart();
    scl_build_observer = scl_leniency_judge;
    scl_memory_observer = &of_memory;
    scl_schedule_observer = &of_schedule;
    scl_application_is_watched = true;
}
