/* Checks handles, wait lists and versions. */
#include "icd/base/validate.h"

#include "runtime/check/application/application.h"
#include "runtime/check/application/handles.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/sampler.h"
#include "runtime/schedule/event.h"

static const struct {
    const char *noun;
    cl_int refusal;
} kinds[SCL_KIND_COUNT] = {
    [SCL_KIND_PLATFORM] = {"platform", CL_INVALID_PLATFORM},
    [SCL_KIND_DEVICE] = {"device", CL_INVALID_DEVICE},
    [SCL_KIND_CONTEXT] = {"context", CL_INVALID_CONTEXT},
    [SCL_KIND_QUEUE] = {"command queue", CL_INVALID_COMMAND_QUEUE},
    [SCL_KIND_MEMORY] = {"memory object", CL_INVALID_MEM_OBJECT},
    [SCL_KIND_SAMPLER] = {"sampler", CL_INVALID_SAMPLER},
    [SCL_KIND_PROGRAM] = {"program", CL_INVALID_PROGRAM},
    [SCL_KIND_KERNEL] = {"kernel", CL_INVALID_KERNEL},
    [SCL_KIND_EVENT] = {"event", CL_INVALID_EVENT},
    [SCL_KIND_SEMAPHORE] = {"semaphore", CL_INVALID_SEMAPHORE_KHR},
    [SCL_KIND_COMMAND_BUFFER] = {"command buffer", CL_INVALID_COMMAND_BUFFER_KHR},
    [SCL_KIND_MUTABLE_COMMAND] = {"mutable command", CL_INVALID_MUTABLE_COMMAND_KHR},
};

bool scl_validate_handle(struct scl_call *call, const char *name, const void *handle, enum scl_kind kind)
{
    if (scl_application_is_watched)
        scl_handles_use(handle, kind, call->name);
    if (scl_object_is(handle, kind))
        return true;
    if (!handle)
        return scl_refuse(call, kinds[kind].refusal, "%s is NULL", name);
    return scl_refuse(call, kinds[kind].refusal, "%s (%p) is not a live %s of this process", name, handle,
                      kinds[kind].noun);
}

bool scl_validate_same_context(struct scl_call *call, const char *name, cl_context context)
{
    if (!call->context)
        call->context = context;
    return call->context == context || scl_refuse(call, CL_INVALID_CONTEXT, "%s belongs to another context", name);
}

bool scl_validate_platform(struct scl_call *call, cl_platform_id platform)
{
    return scl_validate_handle(call, "platform", platform, SCL_KIND_PLATFORM);
}

bool scl_validate_device(struct scl_call *call, cl_device_id device)
{
    return scl_validate_handle(call, "device", device, SCL_KIND_DEVICE);
}

bool scl_validate_context(struct scl_call *call, cl_context context)
{
    return scl_validate_handle(call, "context", context, SCL_KIND_CONTEXT) &&
           scl_validate_same_context(call, "context", context);
}

bool scl_validate_any_queue(struct scl_call *call, cl_command_queue queue)
{
    return scl_validate_handle(call, "command_queue", queue, SCL_KIND_QUEUE) &&
           scl_validate_same_context(call, "command_queue", queue->context);
}

bool scl_validate_queue(struct scl_call *call, cl_command_queue queue)
{
    return scl_validate_any_queue(call, queue) &&
           (!(queue->mode & CL_QUEUE_ON_DEVICE) ||
            scl_refuse(call, CL_INVALID_COMMAND_QUEUE, "command_queue is on the device, where only kernels enqueue"));
}

bool scl_validate_event(struct scl_call *call, cl_event event)
{
    return scl_validate_handle(call, "event", event, SCL_KIND_EVENT) &&
           scl_validate_same_context(call, "event", event->context);
}

bool scl_validate_sampler(struct scl_call *call, cl_sampler sampler)
{
    return scl_validate_handle(call, "sampler", sampler, SCL_KIND_SAMPLER) &&
           scl_validate_same_context(call, "sampler", sampler->context);
}

bool scl_validate_memory(struct scl_call *call, const char *name, cl_mem memory)
{
    return scl_validate_handle(call, name, memory, SCL_KIND_MEMORY) &&
           scl_validate_same_context(call, name, memory->context);
}

static const char *kind_of(cl_mem memory)
{
    return scl_memory_is_image(memory) ? "an image" : memory->type == CL_MEM_OBJECT_PIPE ? "a pipe" : "a buffer";
}

bool scl_validate_buffer(struct scl_call *call, const char *name, cl_mem buffer)
{
    return scl_validate_memory(call, name, buffer) &&
           (buffer->type == CL_MEM_OBJECT_BUFFER ||
            scl_refuse(call, CL_INVALID_MEM_OBJECT, "%s is %s, not a buffer", name, kind_of(buffer)));
}

bool scl_validate_image(struct scl_call *call, const char *name, cl_mem image)
{
    return scl_validate_memory(call, name, image) &&
           (scl_memory_is_image(image) ||
            scl_refuse(call, CL_INVALID_MEM_OBJECT, "%s is %s, not an image", name, kind_of(image)));
}

bool scl_validate_pipe(struct scl_call *call, const char *name, cl_mem pipe)
{
    return scl_validate_memory(call, name, pipe) &&
           (pipe->type == CL_MEM_OBJECT_PIPE ||
            scl_refuse(call, CL_INVALID_MEM_OBJECT, "%s is %s, not a pipe", name, kind_of(pipe)));
}

bool scl_validate_context_device(struct scl_call *call, cl_device_id device)
{
    return scl_validate_device(call, device) &&
           (scl_context_has_device(call->context, device) ||
            scl_refuse(call, CL_INVALID_DEVICE, "device (%p) is not one of the context's", (void *)device));
}

static bool check_events(struct scl_call *call, const char *name, cl_uint count, const cl_event *events, cl_int refusal)
{
    for (cl_uint i = 0; i < count; i++) {
        if (scl_application_is_watched)
            scl_handles_use(events[i], SCL_KIND_EVENT, call->name);
        if (!scl_object_is(events[i], SCL_KIND_EVENT))
            return scl_refuse(call, refusal, "%s[%u] (%p) is not a live event of this process", name, i,
                              (void *)events[i]);
        if (!call->context)
            call->context = events[i]->context;
        if (events[i]->context != call->context)
            return scl_refuse(call, CL_INVALID_CONTEXT, "%s[%u] belongs to another context", name, i);
    }
    return true;
}

bool scl_validate_event_list(struct scl_call *call, cl_uint num_events, const cl_event *event_list)
{
    if (num_events == 0)
        return scl_refuse(call, CL_INVALID_VALUE, "num_events is 0");
    return scl_validate_pointer(call, "event_list", (const void *)event_list) &&
           check_events(call, "event_list", num_events, event_list, CL_INVALID_EVENT);
}

bool scl_validate_wait_list(struct scl_call *call, cl_uint wait_count, const cl_event *wait_list)
{
    if ((wait_count > 0) != (wait_list != NULL))
        return scl_refuse(call, CL_INVALID_EVENT_WAIT_LIST, "event_wait_list is %s, but num_events_in_wait_list is %u",
                          wait_list ? "not NULL" : "NULL", wait_count);
    return check_events(call, "event_wait_list", wait_count, wait_list, CL_INVALID_EVENT_WAIT_LIST);
}

bool scl_validate_pointer(struct scl_call *call, const char *name, const void *pointer)
{
    return pointer || scl_refuse(call, CL_INVALID_VALUE, "%s is NULL", name);
}

bool scl_validate_list(struct scl_call *call, const char *name, cl_uint count, const void *list)
{
    return (count > 0) == (list != NULL) ||
           scl_refuse(call, CL_INVALID_VALUE, "%s is %s, but its count is %u", name, list ? "not NULL" : "NULL", count);
}

bool scl_validate_list_out(struct scl_call *call, const char *name, cl_uint num_entries, const void *list)
{
    return !list || num_entries > 0 || scl_refuse(call, CL_INVALID_VALUE, "%s is not NULL, but num_entries is 0", name);
}

bool scl_validate_distinct_properties(struct scl_call *call, struct scl_properties properties, cl_int refusal)
{
    for (const uint64_t *name = properties.words; name && *name; name += 2)
        for (const uint64_t *earlier = properties.words; earlier < name; earlier += 2)
            if (*earlier == *name)
                return scl_refuse(call, refusal, "the property %#lx is given twice", *name);
    return true;
}

bool scl_validate_version(struct scl_call *call, unsigned version)
{
    unsigned own = scl_profile()->version;
    return version <= own ||
           scl_refuse(call, CL_INVALID_OPERATION, "it needs OpenCL %u.%u, and SOFTCL_PROFILE asks for %u.%u",
                      version / 100, version / 10 % 10, own / 100, own / 10 % 10);
}

bool scl_validate_image_support(struct scl_call *call)
{
    return scl_profile()->has[SCL_HAS___opencl_c_images] ||
           scl_refuse(call, CL_INVALID_OPERATION, "under SOFTCL_PROFILE the device has no images");
}

bool scl_validate_feature(struct scl_call *call, enum scl_feature feature)
{
    return scl_profile()->has[feature] ||
           scl_refuse(call, CL_INVALID_OPERATION, "under SOFTCL_PROFILE the device does not have %s",
                      scl_features[feature].name);
}

bool scl_validate_svm_support(struct scl_call *call)
{
    return scl_profile()->svm ||
           scl_refuse(call, CL_INVALID_OPERATION, "under SOFTCL_PROFILE the device has no shared virtual memory");
}

cl_int scl_release(struct scl_call *call, struct scl_object *object)
{
    if (scl_application_is_watched)
        scl_handles_release(object, call->name);
    if (!scl_object_release(object))
        scl_refuse(call, kinds[object->kind].refusal, "the %s was released more often than it was retained",
                   kinds[object->kind].noun);
    return call->status;
}
