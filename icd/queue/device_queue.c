/* Makes queues on the device, and chooses the default one. */
#include "icd/queue/device_queue.h"

#include "runtime/schedule/queue.h"

cl_command_queue scl_device_queue_create(struct scl_call *call, cl_device_id device, cl_command_queue_properties mode,
                                         struct scl_properties properties)
{
    uint64_t bytes = scl_properties_find(properties, CL_QUEUE_SIZE, SCL_DEVICE_QUEUE_PREFERRED_BYTES);
    if (bytes > SCL_DEVICE_QUEUE_MAX_BYTES) {
        scl_refuse(call, CL_INVALID_VALUE, "CL_QUEUE_SIZE (%lu) exceeds %u", bytes, SCL_DEVICE_QUEUE_MAX_BYTES);
        return NULL;
    }
    cl_command_queue queue = mode & CL_QUEUE_ON_DEVICE_DEFAULT ? scl_queue_hold_default(call->context, device) : NULL;
    if (queue) {
        scl_object_retain(&queue->object);
        scl_object_drop(&queue->object);
        return queue;
    }
    queue = scl_queue_create(call->context, device, mode, properties);
    if (queue)
        queue->capacity_bytes = (uint32_t)bytes;
    if (queue && mode & CL_QUEUE_ON_DEVICE_DEFAULT)
        scl_queue_make_default(queue);
    return queue;
}

cl_command_queue scl_device_queue_default(cl_command_queue queue)
{
    cl_command_queue found = scl_queue_hold_default(queue->context, queue->device);
    if (found)
        scl_object_drop(&found->object);
    return found;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue queue)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_version(&call, 210) ||
        !scl_validate_context_device(&call, device) ||
        !scl_validate_feature(&call, SCL_HAS___opencl_c_device_enqueue) ||
        !scl_validate_handle(&call, "command_queue", queue, SCL_KIND_QUEUE))
        return call.status;
    if (queue->context != context || queue->device != device || !(queue->mode & CL_QUEUE_ON_DEVICE))
        scl_refuse(&call, CL_INVALID_COMMAND_QUEUE, "command_queue is not a queue on this device in this context");
    else
        scl_queue_make_default(queue);
    return call.status;
}
