/* How a tool that lies above this layer follows commands. It keeps its state in the events' and the queues' `observed`.
 */
#pragma once

#include "abi/record.h"
#include "runtime/schedule/event.h"

/* Any but `begun` and `ended` may be NULL. Each hook is called on any thread, and with no lock held unless it says so.
 */
struct scl_schedule_observer {
    /* Returns false without memory, and the event is then destroyed. */
    bool (*created)(cl_event event, const struct scl_submission *submission);

    /* It joins its queue, or is told of a late event that it waits for. Both have the scheduler's lock. */
    void (*linked)(cl_event event, const struct scl_submission *submission);
    void (*followed)(cl_event event, cl_event earlier);

    /* All that it waits for has completed. A negative result fails it. */
    cl_int (*begun)(cl_event event);

    /* Likewise for each command of a command buffer. The first takes that command's sync points off the script, which
     * is as in struct scl_recording. The second comes even if the first has failed. */
    cl_int (*part_begun)(cl_event event, const struct scl_command *part, struct scl_bytes *script);
    void (*part_ended)(cl_event event, cl_int status);

    /* Its command has finished, whether or not it began, and the application cannot know that yet. */
    void (*ended)(cl_event event, cl_int status);

    void (*calling_back)(cl_event event, cl_int status);
    void (*destroyed)(cl_event event);
    void (*queue_destroyed)(cl_command_queue queue);
};

/* Set before any queue exists, or NULL. */
extern const struct scl_schedule_observer *scl_schedule_observer;

#define SCL_OBSERVES(hook) (scl_schedule_observer && scl_schedule_observer->hook)
