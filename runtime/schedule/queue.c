/* Makes queues, and waits for them. */
#include "runtime/schedule/queue.h"

#include "runtime/schedule/observer.h"
#include "runtime/schedule/scheduler.h"

static void destroy_queue(struct scl_object *object)
{
    cl_command_queue queue = (cl_command_queue)object;
    scl_scheduler_lock();
    scl_list_remove(&queue->context->queues, &queue->in_context);
    scl_scheduler_unlock();
    if (SCL_OBSERVES(queue_destroyed))
        scl_schedule_observer->queue_destroyed(queue);
    scl_pending_error_release(queue->error);
    scl_properties_free(queue->properties);
    scl_object_drop(&queue->context->object);
}

cl_command_queue scl_queue_create(cl_context context, cl_device_id device, cl_command_queue_properties mode,
                                  struct scl_properties properties)
{
    if (!scl_scheduler_ensure_one())
        return NULL;
    cl_command_queue queue = scl_object_create(SCL_KIND_QUEUE, sizeof *queue, destroy_queue);
    if (!queue)
        return NULL;
    scl_object_hold(&context->object);
    queue->context = context;
    queue->device = device;
    queue->mode = mode;
    scl_scheduler_lock();
    scl_list_append(&context->queues, &queue->in_context);
    scl_scheduler_unlock();
    if (scl_properties_copy(&queue->properties, properties))
        return queue;
    scl_object_release(&queue->object);
    return NULL;
}

bool scl_queue_finish(cl_command_queue queue)
{
    scl_object_hold(&queue->object);
    scl_scheduler_finish(queue);
    bool failed = false;
    if (queue->has_had_error) {
        scl_scheduler_lock();
        failed = scl_pending_error_report(queue->error);
        scl_scheduler_unlock();
    }
    scl_object_drop(&queue->object);
    return !failed;
}

/* The next queue with unfinished commands, held. Its events hold it too, so it cannot be dying. */
static cl_command_queue hold_next_busy(cl_context context, cl_command_queue previous)
{
    cl_command_queue found = NULL;
    scl_scheduler_lock();
    for (struct scl_link *link = previous ? previous->in_context.next : context->queues.first; link && !found;
         link = link->next) {
        cl_command_queue queue = SCL_ELEMENT(link, struct _cl_command_queue, in_context);
        found = queue->unfinished.first ? queue : NULL;
    }
    if (found)
        scl_object_hold(&found->object);
    scl_scheduler_unlock();
    return found;
}

void scl_queue_wait_for_all(cl_context context)
{
    for (cl_command_queue queue = hold_next_busy(context, NULL), next; queue; queue = next) {
        scl_scheduler_finish(queue);
        next = hold_next_busy(context, queue);
        scl_object_drop(&queue->object);
    }
}

bool scl_queue_is_sole(cl_context context)
{
    scl_scheduler_lock();
    struct scl_link *link = context->queues.first;
    bool is_sole =
        link && !link->next &&
        !(SCL_ELEMENT(link, struct _cl_command_queue, in_context)->mode & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    scl_scheduler_unlock();
    return is_sole;
}

static cl_command_queue find_default(cl_context context, cl_device_id device)
{
    for (struct scl_link *link = context->queues.first; link; link = link->next) {
        cl_command_queue queue = SCL_ELEMENT(link, struct _cl_command_queue, in_context);
        if (queue->is_default && queue->device == device)
            return queue;
    }
    return NULL;
}

cl_command_queue scl_queue_hold_default(cl_context context, cl_device_id device)
{
    scl_scheduler_lock();
    cl_command_queue queue = find_default(context, device);
    /* One that the application has let go of only lasts for the launches that already have it. */
    bool is_alive =
        queue && scl_object_references(&queue->object) > 0 && scl_object_try_hold(&queue->object, queue->object.serial);
    scl_scheduler_unlock();
    return is_alive ? queue : NULL;
}

void scl_queue_make_default(cl_command_queue queue)
{
    scl_scheduler_lock();
    cl_command_queue earlier = find_default(queue->context, queue->device);
    if (earlier)
        earlier->is_default = false;
    queue->is_default = true;
    scl_scheduler_unlock();
}
