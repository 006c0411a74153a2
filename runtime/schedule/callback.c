/* The thread that runs callbacks. */
#include "runtime/schedule/callback.h"

#include "runtime/process/thread.h"
#include "runtime/schedule/observer.h"
#include "runtime/schedule/scheduler.h"

#include <pthread.h>
#include <stdlib.h>

struct callback {
    struct scl_link link; /* In its event's list, and then in the due one. */
    cl_event event;       /* Held once the callback is due. */
    cl_int status;
    scl_event_callback function;
    void *user_data;
};

static struct caller {
    pthread_mutex_t lock; /* Guards the rest. It may be taken under the scheduler's. */
    pthread_cond_t has_due;
    struct scl_list due;
    bool started;
} caller;

__attribute__((constructor)) static void reset(void)
{
    caller = (struct caller){.lock = PTHREAD_MUTEX_INITIALIZER, .has_due = PTHREAD_COND_INITIALIZER};
}

const struct scl_fork_handlers scl_callback_fork_handlers = {.in_child = reset};

static struct callback *take_first(struct scl_list *list)
{
    struct scl_link *link = list->first;
    scl_list_remove(list, link);
    return SCL_ELEMENT(link, struct callback, link);
}

static void *call_forever(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&caller.lock);
        while (!caller.due.first)
            pthread_cond_wait(&caller.has_due, &caller.lock);
        struct callback *callback = take_first(&caller.due);
        pthread_mutex_unlock(&caller.lock);
        if (SCL_OBSERVES(calling_back))
            scl_schedule_observer->calling_back(callback->event, callback->status);
        callback->function(callback->event, callback->status, callback->user_data);
        scl_object_drop(&callback->event->object);
        free(callback);
    }
    return unused;
}

static bool ensure_thread(void)
{
    pthread_mutex_lock(&caller.lock);
    if (!caller.started)
        caller.started = scl_thread_start("softcl-callback", call_forever, NULL);
    bool started = caller.started;
    pthread_mutex_unlock(&caller.lock);
    return started;
}

bool scl_callback_add(cl_event event, cl_int status, scl_event_callback function, void *user_data)
{
    struct callback *callback = ensure_thread() ? malloc(sizeof *callback) : NULL;
    if (!callback)
        return false;
    *callback = (struct callback){.event = event, .status = status, .function = function, .user_data = user_data};
    scl_scheduler_lock();
    scl_list_append(&event->callbacks, &callback->link);
    if (event->status <= status)
        scl_callback_post_due(event);
    scl_scheduler_unlock();
    return true;
}

void scl_callback_post_due(cl_event event)
{
    cl_int status = scl_event_peek_status(event);
    pthread_mutex_lock(&caller.lock);
    for (struct scl_link *link = event->callbacks.first, *next; link; link = next) {
        struct callback *callback = SCL_ELEMENT(link, struct callback, link);
        next = link->next;
        if (status > callback->status)
            continue;
        if (status < CL_COMPLETE)
            callback->status = status;
        scl_object_hold(&event->object);
        scl_list_remove(&event->callbacks, link);
        scl_list_append(&caller.due, link);
        pthread_cond_signal(&caller.has_due);
    }
    pthread_mutex_unlock(&caller.lock);
}

void scl_callback_discard_all(cl_event event)
{
    for (struct scl_link *link = event->callbacks.first, *next; link; link = next) {
        next = link->next;
        free(SCL_ELEMENT(link, struct callback, link));
    }
}
