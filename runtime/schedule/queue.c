/* Makes queues. */
#include "runtime/schedule/queue.h"

#include "runtime/schedule/workers.h"

static void destroy_queue(struct scl_object *object)
{
    cl_command_queue queue = (cl_command_queue)object;
    scl_properties_free(queue->properties);
    scl_object_drop(&queue->context->object);
}

cl_command_queue scl_queue_create(cl_context context, cl_device_id device, cl_command_queue_properties mode,
                                  struct scl_properties properties)
{
    if (!scl_workers_ensure_one())
        return NULL;
    cl_command_queue queue = scl_object_create(SCL_KIND_QUEUE, sizeof *queue, destroy_queue);
    if (!queue)
        return NULL;
    scl_object_hold(&context->object);
    queue->context = context;
    queue->device = device;
    queue->mode = mode;
    if (scl_properties_copy(&queue->properties, properties))
        return queue;
    scl_object_release(&queue->object);
    return NULL;
}
