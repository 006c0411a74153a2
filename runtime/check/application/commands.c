/* Gives each event its node, and takes its command's uses through their moments. */
#include "runtime/check/application/commands.h"

#include "runtime/base/clock.h"
#include "runtime/check/application/lock.h"
#include "runtime/check/application/mapping.h"
#include "runtime/check/application/uses.h"
#include "runtime/check/checker.h"
#include "runtime/replay/recording.h"

#include <time.h>

/* What an event's `observed` leads to. A kernel's children borrow that of the host's command. */
struct job {
    struct scl_node *node; /* NULL unless commands are ordered. */
    struct scl_uses uses;
    bool is_gate;     /* It counts in `gate_count`. */
    bool is_deferred; /* It was enqueued while that was not 0. */
    atomic_uint query_count;
    uint64_t enqueued_ns, wait_count; /* The second is that of the host then. */

    /* Only for a command buffer. */
    struct scl_uses part;
    struct scl_timeline *timeline; /* Of its commands, if they are not simply in order. Else NULL. */
    struct scl_node **points;      /* Then by sync point. */
    size_t point_count, point_capacity;
};

/* The unfinished events through which the host can act between the enqueuing of a command and its start: user events,
 * waits for semaphores, and commands that call the host. While there is one, a command's memory is the host's until the
 * command starts. */
static size_t gate_count;

static _Atomic uint64_t wait_count; /* Of the waits that the host has begun. It only rises. */

void scl_commands_count_wait(void)
{
    wait_count++;
}

bool scl_commands_are_ordered(void)
{
    return scl_checker_kinds() &
           (1U << SCL_BUG_COMMAND_RACE | 1U << SCL_BUG_HOST_RACE | 1U << SCL_BUG_MAPPING | 1U << SCL_BUG_LIFETIME);
}

static struct job *own_job(cl_event event)
{
    return event->queue && event->queue->mode & CL_QUEUE_ON_DEVICE ? NULL : event->observed;
}

static bool is_replay(cl_event event)
{
    return event->type == CL_COMMAND_COMMAND_BUFFER_KHR;
}

struct scl_node *scl_commands_node(cl_event event)
{
    return own_job(event) ? own_job(event)->node : NULL;
}

unsigned scl_commands_count_query(cl_event event)
{
    return own_job(event) ? own_job(event)->query_count++ : 0;
}

bool scl_commands_create(cl_event event, const struct scl_submission *submission)
{
    if (submission->parent) {
        event->observed = submission->parent->observed;
        event->call = submission->parent->call;
        event->recorded_call = submission->parent->recorded_call;
        return true;
    }
    event->object.call = event->call = submission->call;
    struct job *job = event->observed = calloc(1, sizeof *job);
    if (!job || !scl_uses_init(&job->uses, submission->command, submission->call))
        return false;
    if (!scl_commands_are_ordered())
        return true;
    scl_application_lock();
    if (!event->queue->observed)
        event->queue->observed = scl_order_create_timeline(false);
    job->uses.node = job->node = event->queue->observed ? scl_order_create_node(submission->call) : NULL;
    scl_application_unlock();
    return job->node;
}

static void open_gate(struct job *job)
{
    job->is_gate = true;
    gate_count++;
}

static void close_gate(struct job *job)
{
    gate_count -= job->is_gate;
    job->is_gate = false;
}

static void follow(struct scl_node *node, cl_event earlier)
{
    if (scl_commands_node(earlier))
        scl_order_follow(node, scl_commands_node(earlier));
    else
        node->horizon = UINT64_MAX;
}

void scl_commands_link(cl_event event, const struct scl_submission *submission)
{
    struct job *job = own_job(event);
    if (!job)
        return;
    scl_application_lock();
    if (job->node) {
        for (cl_uint i = 0; i < submission->wait_count; i++)
            follow(job->node, submission->wait_list[i]);
        scl_order_enqueue(job->node, event->queue->observed, event->follows_all, submission->precedes_all);
        if (submission->awaited)
            scl_order_flush(event->queue->observed);
    }
    if (submission->late_count || job->uses.calls_host)
        open_gate(job);
    job->is_deferred = gate_count > 0;
    job->enqueued_ns = job->node ? scl_clock_now_ns() : 0;
    job->wait_count = submission->awaited ? wait_count++ : wait_count;
    job->uses.is_awaited = submission->awaited;
    scl_uses_enqueue(&job->uses);
    if (!job->is_deferred)
        scl_uses_take_from_host(&job->uses);
    scl_watch_settle();
    scl_application_unlock();
}

void scl_commands_follow(cl_event event, cl_event earlier)
{
    if (!scl_commands_node(event))
        return;
    scl_application_lock();
    follow(scl_commands_node(event), earlier);
    scl_order_follow_host(scl_commands_node(event));
    scl_application_unlock();
}

/* The replay's own node is to follow all of its commands, so another takes over what that waits for. */
static void split(struct job *job)
{
    job->timeline = scl_order_create_timeline(true);
    struct scl_node *start = job->timeline ? scl_order_create_node(job->uses.call) : NULL;
    if (!start) {
        scl_order_close_timeline(job->timeline);
        job->timeline = NULL;
        return;
    }
    start->horizon = job->node->horizon;
    start->awaited = job->node->awaited;
    job->node->awaited = (struct scl_nodes){0};
    scl_order_enqueue(start, job->timeline, true, true);
    scl_order_end(start);
    scl_order_release(start);
}

/* Nothing can see the host touch memory while a command runs on it, and a host that forgets to wait does so at once. So
 * the command holds back for a moment, unless the host waits. */
static void give_host_time(const struct job *job)
{
    enum { GRACE_NS = 3000000, NAP_NS = 100000 };
    if (!job->node || job->wait_count != wait_count)
        return;
    uint64_t now_ns = scl_clock_now_ns(), end_ns = job->enqueued_ns + GRACE_NS;
    scl_application_lock();
    bool holds_back = now_ns < end_ns && scl_uses_are_watched(&job->uses) && scl_watch_can_spend(end_ns - now_ns);
    scl_application_unlock();
    while (holds_back && job->wait_count == wait_count && scl_clock_now_ns() < end_ns)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

cl_int scl_commands_begin(cl_event event)
{
    struct job *job = own_job(event);
    if (!job)
        return CL_COMPLETE;
    give_host_time(job);
    scl_application_lock();
    if (job->node && is_replay(event) && !event->follows_all)
        split(job);
    if (job->node && !job->timeline)
        scl_order_place(job->node);
    if (job->is_deferred)
        scl_uses_take_from_host(&job->uses);
    bool can_run = is_replay(event) || scl_uses_begin(&job->uses);
    scl_watch_settle();
    scl_application_unlock();
    if (!is_replay(event))
        scl_uses_prepare_shadows(&job->uses);
    return can_run ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

/* Returns NULL without memory. */
static struct scl_node *add_point(struct job *job, const struct scl_sync_point *point)
{
    if (job->point_count == job->point_capacity) {
        void *grown = reallocarray((void *)job->points, 2 * job->point_capacity + 8, sizeof(void *));
        if (!grown)
            return NULL;
        job->points = (struct scl_node **)grown;
        job->point_capacity = 2 * job->point_capacity + 8;
    }
    struct scl_node *node = scl_order_create_node(job->uses.call);
    if (!node)
        return NULL;
    for (cl_uint i = 0; i < point->wait_count; i++)
        scl_order_follow(node, job->points[point->wait_list[i] - 1]);
    scl_order_enqueue(node, job->timeline, point->follows_all, point->is_barrier);
    scl_order_end(node);
    return job->points[job->point_count++] = node;
}

cl_int scl_commands_begin_part(cl_event event, const struct scl_command *part, struct scl_bytes *script)
{
    struct job *job = event->observed;
    struct scl_node *node = job->node;
    bool has_memory = true;
    scl_application_lock();
    for (struct scl_record_field field; has_memory && scl_record_next(script, &field);) {
        const struct scl_sync_point *point = (const void *)field.bytes.data;
        event->recorded_call = point->call;
        has_memory = !job->timeline || (node = add_point(job, point));
        if (!point->is_barrier)
            break;
    }
    scl_application_unlock();
    if (!has_memory || !scl_uses_init(&job->part, part, event->recorded_call))
        return CL_OUT_OF_HOST_MEMORY;
    job->part.node = node;
    scl_application_lock();
    bool can_run = scl_uses_begin(&job->part);
    scl_application_unlock();
    scl_uses_prepare_shadows(&job->part);
    return can_run ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

void scl_commands_end_part(cl_event event, cl_int status)
{
    struct job *job = event->observed;
    if (status == CL_COMPLETE)
        scl_uses_update_shadows(&job->part);
    scl_application_lock();
    scl_uses_end(&job->part, status == CL_COMPLETE, job->node);
    scl_application_unlock();
    scl_uses_finish(&job->part);
}

static void join_parts(struct job *job)
{
    scl_order_follow_timeline(job->node, job->timeline);
    scl_order_close_timeline(job->timeline);
    while (job->point_count)
        scl_order_release(job->points[--job->point_count]);
    free((void *)job->points);
}

void scl_commands_end(cl_event event, cl_int status)
{
    struct job *job = own_job(event);
    if (!job)
        return;
    bool has_run = status == CL_COMPLETE && !is_replay(event);
    if (has_run)
        scl_uses_update_shadows(&job->uses);
    scl_application_lock();
    if (job->timeline)
        join_parts(job);
    scl_uses_end(&job->uses, has_run, job->node);
    if (job->node)
        scl_order_end(job->node);
    close_gate(job);
    scl_watch_settle();
    scl_application_unlock();
    scl_uses_finish(&job->uses);
}

void scl_commands_create_user(cl_event event)
{
    struct job *job = event->observed = scl_commands_are_ordered() ? calloc(1, sizeof *job) : NULL;
    if (!job)
        return;
    scl_application_lock();
    job->node = scl_order_create_node(0);
    open_gate(job);
    scl_application_unlock();
}

void scl_commands_end_user(cl_event event)
{
    struct job *job = event->observed;
    if (!job)
        return;
    scl_application_lock();
    if (job->node)
        scl_order_follow_host(job->node);
    close_gate(job);
    scl_application_unlock();
}

void scl_commands_destroy(cl_event event)
{
    struct job *job = own_job(event);
    if (!job)
        return;
    scl_application_lock();
    close_gate(job);
    scl_order_release(job->node);
    scl_application_unlock();
    scl_uses_finish(&job->uses);
    free(job);
}

void scl_commands_destroy_queue(cl_command_queue queue)
{
    scl_application_lock();
    scl_order_close_timeline(queue->observed);
    scl_application_unlock();
}

static struct scl_uses *running_uses(cl_event event)
{
    struct job *job = event->observed;
    return job->part.is_running ? &job->part : &job->uses;
}

bool scl_commands_reach(cl_event event, struct scl_shadow *shadow)
{
    bool is_new;
    scl_application_lock();
    bool has_memory = scl_uses_reach(running_uses(event), scl_region_from(shadow), &is_new);
    scl_application_unlock();
    if (is_new && shadow)
        scl_shadow_catch_up(shadow);
    return has_memory;
}

void scl_commands_touch(cl_event event, struct scl_shadow *shadow, uint64_t module,
                        struct scl_ranges touched[SCL_TOUCH_COUNT])
{
    scl_application_lock();
    if (shadow)
        scl_uses_touch(running_uses(event), scl_region_from(shadow), touched);
    else
        scl_uses_touch_variables(running_uses(event), module, touched);
    scl_application_unlock();
}

void scl_commands_abandon_all(void)
{
    gate_count = 0;
    scl_order_abandon_unfinished();
    scl_watch_abandon_all();
    scl_mapping_watch_abandon_all();
    scl_region_abandon_shared();
}
