/* Events: the nodes of the graph that orders commands. Every function here is thread-safe.
 *
 * A command's event is CL_QUEUED while it waits for others, CL_SUBMITTED once it is ready, and CL_RUNNING from when a
 * thread takes it. A failure stops what has it in a wait list. What merely follows it in a queue runs, with its pending
 * error.
 *
 * A running command may enqueue children. They start when its round's steps have ended, and it waits for them to end.
 */
#pragma once

#include "runtime/schedule/command.h"
#include "runtime/schedule/queue.h"

/* In the order of the CL_PROFILING_COMMAND_ queries. */
enum scl_moment {
    SCL_MOMENT_QUEUED,
    SCL_MOMENT_SUBMITTED,
    SCL_MOMENT_STARTED,
    SCL_MOMENT_ENDED,
    SCL_MOMENT_COMPLETED,
    SCL_MOMENT_COUNT
};

/* Says that `successor`, which owns the edge, waits for the event in whose list it is. */
struct scl_edge {
    struct scl_edge *next;
    cl_event successor;
    bool passes_failure;
};

struct _cl_event {
    struct scl_object object;
    cl_context context;     /* Held by the queue, or by a user event itself. */
    cl_command_queue queue; /* Held. NULL for a user event. */
    cl_command_type type;
    _Atomic cl_int status; /* Written under the scheduler's lock, after `times` and all the command's effects. */
    bool profiled;
    uint64_t times_ns[SCL_MOMENT_COUNT];
    struct scl_command *command; /* NULL for a marker. It belongs to the threads that run it. */

    /* These belong to the observer of runtime/schedule/observer.h. */
    void *observed;
    uint32_t call, recorded_call; /* That enqueued it, and that recorded what a command buffer is running. Or 0. */

    /* Guarded by the scheduler's lock. */
    bool follows_all;           /* It waits until it is the oldest unfinished event of its queue. */
    bool has_failed_dependency; /* Something in its wait list failed. */
    cl_uint pending;            /* How many things it still waits for. */
    uint64_t sequence;
    struct scl_link in_queue;
    struct scl_edge *edges; /* Its own: `only_edge`, or an array. */
    struct scl_edge only_edge;
    struct scl_edge *successors; /* Newest first. */
    struct scl_edge *children;   /* Those that wait for its steps to end. */
    bool awaits_children;
    cl_int own_status;               /* Of its steps, while it awaits children. */
    uint64_t *captured_times;        /* Where a kernel wants its profile, or NULL. */
    struct scl_pending_error *error; /* Its own, an earlier command's, or NULL. Constant once the event has ended. */
    struct scl_list callbacks;
    struct scl_list waiters;
    struct scl_ready_queue *ready_queue; /* The list through which threads can take it or join in, or NULL. */
    struct scl_link in_ready;
    struct scl_parallel_for *parallel; /* Its steps, while several threads may run them. */
};

struct scl_submission {
    cl_command_queue queue;
    cl_command_type type;
    struct scl_command *command;
    cl_uint wait_count;
    const cl_event *wait_list;
    bool follows_all;   /* It waits for every earlier command, even in an out-of-order queue. */
    bool precedes_all;  /* Every later command waits for it. */
    bool visible;       /* The application gets a reference. */
    bool held;          /* The caller gets a hold. */
    bool awaited;       /* The caller gets a hold, and is about to wait. */
    cl_uint late_count; /* It also waits for so many events that scl_event_follow will name. */
    cl_event parent;    /* The running command that enqueues this one, or NULL. */
    uint32_t call;      /* The application's, for the observer. */
};

/* Enqueues the command, and takes it whatever happens. Returns NULL without memory. Unless the caller gets a
 * reference, the event may already be dead. */
cl_event scl_event_submit(const struct scl_submission *submission);

/* Names one of the late events that `event` waits for. Each has its own `index`. Requires the scheduler's lock. */
void scl_event_follow(cl_event event, cl_uint index, cl_event earlier);

/* Returns NULL without memory. */
cl_event scl_event_create_user(cl_context context);

/* Ends a user event with CL_COMPLETE or a failure. Returns false if it had already ended. */
bool scl_event_end_user(cl_event event, cl_int status);

/* Has the event's times from its start to its end, and to its completion, written once it is complete. */
void scl_event_capture_times(cl_event event, uint64_t times_ns[2]);

/* The status to give the application, which thereby learns of the event's pending error. */
cl_int scl_event_report_status(cl_event event);

/* The status to give a callback, which many ignore, so the pending error stays unreported. Requires the scheduler's
 * lock. */
cl_int scl_event_peek_status(cl_event event);

/* These are for the scheduler, with its lock held. After the last, the caller drops the event. */
cl_int scl_event_begin(cl_event event); /* Also after its children. Returns CL_COMPLETE, or how it has failed so far. */
void scl_event_await_children(cl_event event, cl_int status);
void scl_event_end(cl_event event, cl_int status);

/* What a trace calls the event's command. It lasts until the command finishes. */
const char *scl_event_name(cl_event event);
