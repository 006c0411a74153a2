/* Builds the graph of events, and takes it apart as they end. Nothing here recurses: an event that becomes ready is
 * only put in a ready queue, even when all that is left of it is to fail. */
#include "runtime/schedule/event.h"

#include "runtime/base/clock.h"
#include "runtime/diagnose/trace.h"
#include "runtime/schedule/callback.h"
#include "runtime/schedule/observer.h"
#include "runtime/schedule/parallel_for.h"
#include "runtime/schedule/scheduler.h"

#include <stdlib.h>

const struct scl_schedule_observer *scl_schedule_observer;

static void destroy_event(struct scl_object *object)
{
    cl_event event = (cl_event)object;
    if (SCL_OBSERVES(destroyed))
        scl_schedule_observer->destroyed(event);
    if (event->edges != &event->only_edge)
        free(event->edges);
    scl_callback_discard_all(event);
    scl_pending_error_release(event->error);
    scl_object_drop(event->queue ? &event->queue->object : &event->context->object);
}

static void set_status(cl_event event, cl_int status)
{
    atomic_store_explicit(&event->status, status, memory_order_release);
    if (event->callbacks.first)
        scl_callback_post_due(event);
}

static void stop_waiting(cl_event event, bool urgent)
{
    if (--event->pending > 0)
        return;
    if (event->profiled && !event->awaits_children)
        event->times_ns[SCL_MOMENT_SUBMITTED] = scl_clock_now_ns();
    if (!event->awaits_children)
        set_status(event, CL_SUBMITTED);
    scl_scheduler_make_ready(event, urgent);
}

static void wait_for(cl_event event, cl_event earlier, struct scl_edge *edge, bool passes_failure)
{
    cl_int status = earlier->status;
    if (status > CL_COMPLETE) {
        *edge = (struct scl_edge){earlier->successors, event, passes_failure};
        earlier->successors = edge;
        event->pending++;
    } else {
        event->has_failed_dependency |= status < CL_COMPLETE && passes_failure;
        scl_pending_error_pass(&event->error, earlier->error);
    }
}

static void adopt(cl_event parent, cl_event child, struct scl_edge edges[2])
{
    edges[0] = (struct scl_edge){parent->children, child, true};
    parent->children = &edges[0];
    child->pending++;
    wait_for(parent, child, &edges[1], true);
}

static void link_event(cl_event event, const struct scl_submission *submission)
{
    cl_command_queue queue = event->queue;
    struct scl_edge *edges = event->edges + submission->late_count;
    event->pending = 1 + submission->late_count;
    for (cl_uint i = 0; i < submission->wait_count; i++)
        wait_for(event, submission->wait_list[i], &edges[i], true);
    // NOLINTBEGIN(clang-analyzer-security.ArrayBound): `edges` is `only_edge` only if no more than one is needed.
    if (event->follows_all)
        event->pending += queue->unfinished.first != NULL;
    else if (queue->barrier)
        wait_for(event, queue->barrier, &edges[submission->wait_count], false);
    if (submission->parent)
        adopt(submission->parent, event, &edges[submission->wait_count + !event->follows_all]);
    // NOLINTEND(clang-analyzer-security.ArrayBound)
    if (submission->precedes_all)
        queue->barrier = event;
    event->sequence = ++queue->submitted_count;
    scl_list_append(&queue->unfinished, &event->in_queue);
    stop_waiting(event, false);
    if (!submission->awaited)
        scl_scheduler_expect(event->command ? event->command->cost_ns : 0);
}

static cl_event create_event(const struct scl_submission *submission)
{
    cl_event event = scl_object_create_held(SCL_KIND_EVENT, sizeof *event, destroy_event);
    if (!event)
        return NULL;
    cl_command_queue queue = submission->queue;
    cl_command_queue_properties mode = queue->mode;
    scl_object_hold(&queue->object);
    event->queue = queue;
    event->context = queue->context;
    event->type = submission->type;
    event->command = submission->command;
    if (event->command)
        event->command->event = event;
    event->follows_all = submission->follows_all || !(mode & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    atomic_init(&event->status, CL_QUEUED);
    event->profiled = submission->visible && (mode & CL_QUEUE_PROFILING_ENABLE);
    if (event->profiled || scl_tracing)
        event->times_ns[SCL_MOMENT_QUEUED] = scl_clock_now_ns();

    size_t edge_count =
        (size_t)submission->late_count + submission->wait_count + !event->follows_all + (submission->parent ? 2 : 0);
    event->edges = edge_count > 1 ? calloc(edge_count, sizeof *event->edges) : &event->only_edge;
    if (event->edges && (!SCL_OBSERVES(created) || scl_schedule_observer->created(event, submission)))
        return event;
    scl_object_drop(&event->object);
    return NULL;
}

cl_event scl_event_submit(const struct scl_submission *submission)
{
    cl_event event = create_event(submission);
    if (!event) {
        if (submission->command)
            submission->command->hooks->finish(submission->command, CL_OUT_OF_HOST_MEMORY);
        return NULL;
    }
    if (submission->visible)
        scl_object_retain(&event->object);
    if (submission->awaited || submission->held)
        scl_object_hold(&event->object);
    scl_scheduler_lock();
    if (SCL_OBSERVES(linked))
        scl_schedule_observer->linked(event, submission);
    link_event(event, submission);
    scl_scheduler_unlock();
    return event;
}

void scl_event_follow(cl_event event, cl_uint index, cl_event earlier)
{
    if (SCL_OBSERVES(followed))
        scl_schedule_observer->followed(event, earlier);
    wait_for(event, earlier, &event->edges[index], true);
    stop_waiting(event, true);
}

cl_int scl_event_begin(cl_event event)
{
    if (event->awaits_children) {
        cl_int status =
            event->own_status == CL_COMPLETE && event->has_failed_dependency ? CL_OUT_OF_RESOURCES : event->own_status;
        event->awaits_children = event->has_failed_dependency = false;
        return status;
    }
    if (event->has_failed_dependency)
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    set_status(event, CL_RUNNING);
    return CL_COMPLETE;
}

/* A queue keeps its newest pending error, so that telling an older one does not hide it. */
static void share_error(cl_event event, cl_int status)
{
    cl_command_queue queue = event->queue;
    /* A child's failure becomes its parent's. */
    if (queue->mode & CL_QUEUE_ON_DEVICE)
        return;
    if (status < CL_COMPLETE && !event->has_failed_dependency) {
        scl_pending_error_release(event->error);
        scl_pending_error_release(queue->error);
        event->error = scl_pending_error_create();
        queue->error = NULL;
    }
    scl_pending_error_pass(&queue->error, event->error);
    queue->has_had_error = queue->error != NULL;
    if (status == CL_COMPLETE)
        scl_pending_error_pass(&event->error, queue->error);
}

static void leave_queue(cl_event event)
{
    cl_command_queue queue = event->queue;
    bool was_oldest = !event->in_queue.previous;
    scl_list_remove(&queue->unfinished, &event->in_queue);
    if (queue->barrier == event)
        queue->barrier = NULL;
    if (was_oldest && queue->unfinished.first) {
        cl_event oldest = SCL_ELEMENT(queue->unfinished.first, struct _cl_event, in_queue);
        if (oldest->follows_all)
            stop_waiting(oldest, true);
    }
}

static void release_edges(struct scl_edge **list, cl_int status, struct scl_pending_error *error)
{
    /* Oldest first, so that independent commands start in the order in which they were enqueued. */
    struct scl_edge *oldest = NULL;
    while (*list) {
        struct scl_edge *edge = *list;
        *list = edge->next;
        edge->next = oldest;
        oldest = edge;
    }
    for (struct scl_edge *edge = oldest; edge; edge = edge->next) {
        if (status < CL_COMPLETE && edge->passes_failure)
            edge->successor->has_failed_dependency = true;
        if (error)
            scl_pending_error_pass(&edge->successor->error, error);
        stop_waiting(edge->successor, true);
    }
}

void scl_event_await_children(cl_event event, cl_int status)
{
    event->awaits_children = true;
    event->own_status = status;
    release_edges(&event->children, status, NULL);
}

static void write_times(cl_event event, uint64_t times_ns[2])
{
    times_ns[0] = event->times_ns[SCL_MOMENT_ENDED] - event->times_ns[SCL_MOMENT_STARTED];
    times_ns[1] = event->times_ns[SCL_MOMENT_COMPLETED] - event->times_ns[SCL_MOMENT_STARTED];
}

void scl_event_capture_times(cl_event event, uint64_t times_ns[2])
{
    /* A bad address must fault in the kernel that gave it, not under the scheduler's lock. */
    *(volatile uint64_t *)&times_ns[0] = *(volatile uint64_t *)&times_ns[1] = 0;
    scl_scheduler_lock();
    if (event->status > CL_COMPLETE)
        event->captured_times = times_ns;
    else
        write_times(event, times_ns);
    scl_scheduler_unlock();
}

void scl_event_end(cl_event event, cl_int status)
{
    if (event->captured_times)
        write_times(event, event->captured_times);
    if (event->queue && (status < CL_COMPLETE || event->error || event->queue->error))
        share_error(event, status);
    set_status(event, status);
    if (event->queue)
        leave_queue(event);
    release_edges(&event->successors, status, event->error);
    scl_scheduler_release_waiters(event);
}

cl_int scl_event_peek_status(cl_event event)
{
    if (event->status == CL_COMPLETE && scl_pending_error_is_unreported(event->error))
        event->status = CL_OUT_OF_RESOURCES;
    return event->status;
}

cl_int scl_event_report_status(cl_event event)
{
    cl_int status = event->status;
    if (status > CL_COMPLETE || !event->error)
        return status;
    scl_scheduler_lock();
    status = scl_event_peek_status(event);
    scl_pending_error_report(event->error);
    scl_scheduler_unlock();
    return status;
}

cl_event scl_event_create_user(cl_context context)
{
    cl_event event = scl_object_create(SCL_KIND_EVENT, sizeof *event, destroy_event);
    if (!event)
        return NULL;
    scl_object_hold(&context->object);
    event->context = context;
    event->type = CL_COMMAND_USER;
    atomic_init(&event->status, CL_SUBMITTED);
    return event;
}

bool scl_event_end_user(cl_event event, cl_int status)
{
    /* A thread that sees the new status may release the event before this one is done with it. */
    scl_object_hold(&event->object);
    scl_scheduler_lock();
    bool was_open = event->status > CL_COMPLETE;
    if (was_open)
        scl_event_end(event, status);
    scl_scheduler_unlock();
    scl_object_drop(&event->object);
    return was_open;
}
