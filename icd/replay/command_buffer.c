/* The entry points that make, finalise, enqueue and describe command buffers. */
#include "icd/replay/command_buffer.h"

#include "icd/base/extensions.h"
#include "icd/base/submit.h"
#include "runtime/replay/replay.h"

bool scl_validate_command_buffer(struct scl_call *call, cl_command_buffer_khr buffer)
{
    return scl_validate_handle(call, "command_buffer", buffer, SCL_KIND_COMMAND_BUFFER) &&
           scl_validate_same_context(call, "command_buffer", buffer->queue->context);
}

static bool check_one_queue(struct scl_call *call, cl_uint queue_count, const cl_command_queue *queues)
{
    if (queue_count != 1)
        return scl_refuse(call, CL_INVALID_VALUE, "num_queues (%u) must be 1", queue_count);
    return scl_validate_pointer(call, "queues", (const void *)queues) && scl_validate_queue(call, queues[0]);
}

static bool check_properties(struct scl_call *call, struct scl_properties properties)
{
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2) {
        bool is_flags = pair[0] == CL_COMMAND_BUFFER_FLAGS_KHR;
        uint64_t known = is_flags ? CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR
                                  : CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
        if ((!is_flags && pair[0] != CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR) || pair[1] & ~known)
            return scl_refuse(call, CL_INVALID_VALUE, "the property %#lx is not supported, or not as %#lx", pair[0],
                              pair[1]);
    }
    return scl_validate_distinct_properties(call, properties, CL_INVALID_VALUE);
}

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queue_count, const cl_command_queue *queues,
                                               const cl_command_buffer_properties_khr *list, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_properties properties = scl_properties_borrow(list);
    if (!check_one_queue(&call, queue_count, queues) || !check_properties(&call, properties))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_command_buffer_create(queues[0], properties), status_out);
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_command_buffer(&call, buffer))
        scl_object_retain(&buffer->object);
    return call.status;
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_command_buffer(&call, buffer) ? scl_release(&call, &buffer->object) : call.status;
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr buffer)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_command_buffer(&call, buffer) && !scl_command_buffer_finalise(buffer))
        scl_refuse(&call, CL_INVALID_OPERATION, "command_buffer has already been finalised");
    return call.status;
}

static bool check_executable(struct scl_call *call, cl_command_buffer_khr buffer)
{
    cl_command_buffer_state_khr state = buffer->state;
    return state == CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR ||
           scl_refuse(call, CL_INVALID_OPERATION,
                      state == CL_COMMAND_BUFFER_STATE_RECORDING_KHR
                          ? "command_buffer has not been finalised"
                          : "a kernel in command_buffer still lacks arguments");
}

static bool check_substitute(struct scl_call *call, cl_command_buffer_khr buffer, cl_uint queue_count,
                             const cl_command_queue *queues)
{
    return check_one_queue(call, queue_count, queues) &&
           (queues[0]->device == buffer->queue->device ||
            scl_refuse(call, CL_INVALID_DEVICE, "the queue has another device than command_buffer's"));
}

cl_int clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues, cl_command_buffer_khr buffer,
                                 cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_command_buffer(&call, buffer) || !check_executable(&call, buffer) ||
        ((queue_count > 0 || queues) && !check_substitute(&call, buffer, queue_count, queues)) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *replay = scl_replay_create(scl_command_buffer_recording(buffer));
    return scl_submit(&call, queues ? queues[0] : buffer->queue, CL_COMMAND_COMMAND_BUFFER_KHR, replay, wait_count,
                      wait_list, event_out);
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr buffer, cl_command_buffer_info_khr query, size_t capacity_bytes,
                                 void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_command_buffer(&call, buffer))
        return call.status;

    switch (query) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR:
        return SCL_REPLY(&reply, cl_uint, 1);
    case CL_COMMAND_BUFFER_QUEUES_KHR:
        return SCL_REPLY(&reply, cl_command_queue, buffer->queue);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&buffer->object));
    case CL_COMMAND_BUFFER_STATE_KHR:
        return SCL_REPLY(&reply, cl_command_buffer_state_khr, buffer->state);
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return scl_reply_bytes(&reply, buffer->properties.words, buffer->properties.bytes);
    case CL_COMMAND_BUFFER_CONTEXT_KHR:
        return SCL_REPLY(&reply, cl_context, buffer->queue->context);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

bool scl_command_buffer_answer(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    (void)device;
    const struct scl_profile *profile = scl_profile();
    switch (query) {
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
        SCL_REPLY(reply, cl_bitfield,
                  CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR |
                      CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR *
                          profile->has[SCL_HAS___opencl_c_device_enqueue]);
        return true;
    case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
        SCL_REPLY(reply, cl_bitfield, profile->queue_modes);
        return true;
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
        SCL_REPLY(reply, cl_bitfield, 0);
        return true;
    default:
        return false;
    }
}
