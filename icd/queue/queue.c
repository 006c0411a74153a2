/* The entry points of command queues. */
#include "runtime/schedule/queue.h"

#include "icd/base/reply.h"
#include "icd/base/validate.h"
#include "icd/queue/device_queue.h"
#include "runtime/check/application/application.h"
#include "runtime/schedule/scheduler.h"

#define HOST_MODES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)
#define DEVICE_MODES (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

static bool check_mode(struct scl_call *call, cl_command_queue_properties mode, cl_command_queue_properties known)
{
    if (mode & ~known)
        return scl_refuse(call, CL_INVALID_VALUE, "the queue's properties (%#lx) have unknown bits", mode);
    const cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (mode & DEVICE_MODES && (mode & on_device) != on_device)
        return scl_refuse(call, CL_INVALID_VALUE, "a queue on the device needs both bits of %#lx", on_device);
    cl_command_queue_properties offered =
        scl_profile()->queue_modes | (scl_profile()->has[SCL_HAS___opencl_c_device_enqueue] ? DEVICE_MODES : 0);
    return !(mode & ~offered) || scl_refuse(call, CL_INVALID_QUEUE_PROPERTIES,
                                            "the queue's properties (%#lx) exceed the device's (%#lx)", mode, offered);
}

/* Hints promise nothing, and all queues share the workers alike. */
static bool check_hint(struct scl_call *call, const uint64_t pair[2], cl_command_queue_properties mode)
{
    const bool *has = scl_profile()->has;
    if (!(pair[0] == CL_QUEUE_PRIORITY_KHR && has[SCL_HAS_cl_khr_priority_hints]) &&
        !(pair[0] == CL_QUEUE_THROTTLE_KHR && has[SCL_HAS_cl_khr_throttle_hints]))
        return scl_refuse(call, CL_INVALID_VALUE, "the property %#lx is not supported", pair[0]);
    if (pair[1] != CL_QUEUE_PRIORITY_HIGH_KHR && pair[1] != CL_QUEUE_PRIORITY_MED_KHR &&
        pair[1] != CL_QUEUE_PRIORITY_LOW_KHR)
        return scl_refuse(call, CL_INVALID_VALUE, "the hint %#lx must be high, medium or low, not %#lx", pair[0],
                          pair[1]);
    return !(mode & CL_QUEUE_ON_DEVICE) ||
           scl_refuse(call, CL_INVALID_QUEUE_PROPERTIES, "a queue on the device takes no hints");
}

static bool check_properties(struct scl_call *call, struct scl_properties properties, cl_command_queue_properties *mode)
{
    bool has_size = false;
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2) {
        if (pair[0] == CL_QUEUE_PROPERTIES)
            *mode = pair[1];
        else if (pair[0] == CL_QUEUE_SIZE)
            has_size = true;
        else if (!check_hint(call, pair, scl_properties_find(properties, CL_QUEUE_PROPERTIES, 0)))
            return false;
    }
    return scl_validate_distinct_properties(call, properties, CL_INVALID_VALUE) &&
           check_mode(call, *mode, HOST_MODES | DEVICE_MODES) &&
           (!has_size || *mode & CL_QUEUE_ON_DEVICE ||
            scl_refuse(call, CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for a queue on the device"));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties mode,
                                      cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_context_device(&call, device) ||
        !check_mode(&call, mode, HOST_MODES))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_queue_create(context, device, mode, (struct scl_properties){0}), status_out);
}

static cl_command_queue create_with_properties(struct scl_call *call, cl_device_id device,
                                               const cl_queue_properties *list)
{
    struct scl_properties properties = scl_properties_borrow(list);
    cl_command_queue_properties mode = 0;
    if (!scl_validate_context_device(call, device) || !check_properties(call, properties, &mode))
        return NULL;
    if (mode & CL_QUEUE_ON_DEVICE)
        return scl_device_queue_create(call, device, mode, properties);
    return scl_queue_create(call->context, device, mode, properties);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *list, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    bool valid = scl_validate_context(&call, context) && scl_validate_version(&call, 200);
    return scl_return(&call, valid ? create_with_properties(&call, device, list) : NULL, status_out);
}

cl_command_queue clCreateCommandQueueWithPropertiesKHR(cl_context context, cl_device_id device,
                                                       const cl_queue_properties_khr *list, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    bool valid = scl_validate_context(&call, context);
    return scl_return(&call, valid ? create_with_properties(&call, device, list) : NULL, status_out);
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_any_queue(&call, queue))
        scl_object_retain(&queue->object);
    return call.status;
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    /* The flush that this implies needs nothing done: every command starts soon without one. */
    struct scl_call call = {.name = __func__};
    if (!scl_validate_any_queue(&call, queue))
        return call.status;
    scl_application_flush(queue);
    return scl_release(&call, &queue->object);
}

static unsigned version_of(cl_command_queue_info query)
{
    return query == CL_QUEUE_SIZE               ? 200
           : query == CL_QUEUE_DEVICE_DEFAULT   ? 210
           : query == CL_QUEUE_PROPERTIES_ARRAY ? 300
                                                : 110;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info query, size_t capacity_bytes, void *value,
                             size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_any_queue(&call, queue) || !scl_reply_since(&reply, query, version_of(query)))
        return call.status;

    switch (query) {
    case CL_QUEUE_CONTEXT:
        return SCL_REPLY(&reply, cl_context, queue->context);
    case CL_QUEUE_DEVICE:
        return SCL_REPLY(&reply, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&queue->object));
    case CL_QUEUE_PROPERTIES:
        return SCL_REPLY(&reply, cl_command_queue_properties, queue->mode);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return scl_reply_bytes(&reply, queue->properties.words, queue->properties.bytes);
    case CL_QUEUE_DEVICE_DEFAULT:
        return SCL_REPLY(&reply, cl_command_queue, scl_device_queue_default(queue));
    case CL_QUEUE_SIZE:
        if (queue->mode & CL_QUEUE_ON_DEVICE)
            return SCL_REPLY(&reply, cl_uint, queue->capacity_bytes);
        scl_refuse(&call, CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
        return call.status;
    default:
        return scl_reply_unknown(&reply, query);
    }
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties change, cl_bool enable,
                                 cl_command_queue_properties *old_mode)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !check_mode(&call, change, HOST_MODES))
        return call.status;
    cl_command_queue_properties old = queue->mode, mode = enable ? old | change : old & ~change;
    if ((old ^ mode) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        struct scl_node *finish = scl_application_begin_finish(queue);
        scl_scheduler_finish(queue);
        scl_application_end_finish(finish, call.name);
    }
    queue->mode = mode;
    if (old_mode)
        *old_mode = old;
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue))
        return call.status;
    scl_application_flush(queue);
    scl_scheduler_flush();
    return call.status;
}

cl_int clFinish(cl_command_queue queue)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue))
        return call.status;
    struct scl_node *finish = scl_application_begin_finish(queue);
    bool has_succeeded = scl_queue_finish(queue);
    scl_application_end_finish(finish, call.name);
    if (!has_succeeded)
        scl_refuse(&call, CL_OUT_OF_RESOURCES, "an earlier command has failed, so its results are missing");
    return call.status;
}
