/* The entry points of cl_khr_semaphore. */
#include "runtime/schedule/semaphore.h"

#include "icd/base/reply.h"
#include "icd/base/validate.h"
#include "runtime/check/application/application.h"

#include <string.h>

static bool check_semaphore(struct scl_call *call, const char *name, cl_semaphore_khr semaphore)
{
    return scl_validate_handle(call, name, semaphore, SCL_KIND_SEMAPHORE) &&
           scl_validate_same_context(call, name, semaphore->context);
}

static bool read_device_list(struct scl_call *call, const uint64_t *list, cl_device_id *device)
{
    memcpy((void *)device, list, sizeof(cl_device_id));
    return scl_validate_context_device(call, *device) &&
           (list[1] == 0 || scl_refuse(call, CL_INVALID_DEVICE, "a semaphore can have only one device"));
}

/* These are not pairs: the list of devices has an end of its own. */
static bool read_properties(struct scl_call *call, struct scl_properties *properties, cl_device_id *device)
{
    bool has_type = false;
    const uint64_t *at = properties->words;
    while (*at) {
        if (at[0] == CL_SEMAPHORE_TYPE_KHR && at[1] == CL_SEMAPHORE_TYPE_BINARY_KHR && !has_type) {
            has_type = true;
            at += 2;
        } else if (at[0] == CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR && !*device) {
            if (!read_device_list(call, at + 1, device))
                return false;
            at += 3;
        } else {
            return scl_refuse(call, CL_INVALID_PROPERTY,
                              "the property %#lx is not supported, has a wrong value, or is given twice", *at);
        }
    }
    properties->bytes = (size_t)(at + 1 - properties->words) * sizeof *at;
    if (!has_type)
        return scl_refuse(call, CL_INVALID_VALUE, "sema_props lacks CL_SEMAPHORE_TYPE_KHR");
    return *device || call->context->device_count == 1 ||
           scl_refuse(call, CL_INVALID_PROPERTY, "the context has several devices, so sema_props must name one");
}

cl_semaphore_khr clCreateSemaphoreWithPropertiesKHR(cl_context context, const cl_semaphore_properties_khr *list,
                                                    cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_properties properties = {.words = list};
    cl_device_id device = NULL;
    if (!scl_validate_context(&call, context) || !scl_validate_pointer(&call, "sema_props", list) ||
        !read_properties(&call, &properties, &device))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_semaphore_create(context, device ? device : context->devices[0], properties),
                      status_out);
}

cl_int clRetainSemaphoreKHR(cl_semaphore_khr semaphore)
{
    struct scl_call call = {.name = __func__};
    if (check_semaphore(&call, "sema_object", semaphore))
        scl_object_retain(&semaphore->object);
    return call.status;
}

cl_int clReleaseSemaphoreKHR(cl_semaphore_khr semaphore)
{
    struct scl_call call = {.name = __func__};
    return check_semaphore(&call, "sema_object", semaphore) ? scl_release(&call, &semaphore->object) : call.status;
}

static bool is_signalled(cl_semaphore_khr semaphore)
{
    if (semaphore->level <= 0)
        return false;
    scl_application_learn_all();
    return true;
}

cl_int clGetSemaphoreInfoKHR(cl_semaphore_khr semaphore, cl_semaphore_info_khr query, size_t capacity_bytes,
                             void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!check_semaphore(&call, "sema_object", semaphore))
        return call.status;

    switch (query) {
    case CL_SEMAPHORE_CONTEXT_KHR:
        return SCL_REPLY(&reply, cl_context, semaphore->context);
    case CL_SEMAPHORE_REFERENCE_COUNT_KHR:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&semaphore->object));
    case CL_SEMAPHORE_PROPERTIES_KHR:
        return scl_reply_bytes(&reply, semaphore->properties.words, semaphore->properties.bytes);
    case CL_SEMAPHORE_TYPE_KHR:
        return SCL_REPLY(&reply, cl_semaphore_type_khr, CL_SEMAPHORE_TYPE_BINARY_KHR);
    case CL_SEMAPHORE_PAYLOAD_KHR:
        return SCL_REPLY(&reply, cl_semaphore_payload_khr, is_signalled(semaphore));
    case CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR:
        return SCL_REPLY(&reply, cl_device_id, semaphore->device);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

/* It belongs to cl_khr_external_semaphore, but programs load it along with the others. */
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is the specification's.
cl_int clGetSemaphoreHandleForTypeKHR(cl_semaphore_khr semaphore, cl_device_id device,
                                      cl_external_semaphore_handle_type_khr type, size_t capacity_bytes, void *handle,
                                      size_t *bytes_out)
{
    (void)capacity_bytes, (void)handle, (void)bytes_out;
    struct scl_call call = {.name = __func__};
    if (check_semaphore(&call, "sema_object", semaphore) && scl_validate_context_device(&call, device))
        scl_refuse(&call, CL_INVALID_VALUE, "the semaphore has no external handle of type %#x, or of any other", type);
    return call.status;
}

static bool check_semaphores(struct scl_call *call, cl_command_queue queue, cl_uint count,
                             const cl_semaphore_khr *semaphores)
{
    if (count == 0)
        return scl_refuse(call, CL_INVALID_VALUE, "num_sema_objects is 0");
    if (!semaphores)
        return scl_refuse(call, CL_INVALID_SEMAPHORE_KHR, "sema_objects is NULL");
    for (cl_uint i = 0; i < count; i++) {
        cl_semaphore_khr semaphore = semaphores[i];
        if (!scl_validate_handle(call, "an element of sema_objects", semaphore, SCL_KIND_SEMAPHORE))
            return false;
        if (semaphore->device != queue->device)
            return scl_refuse(call, CL_INVALID_COMMAND_QUEUE, "sema_objects[%u] is for another device than the queue's",
                              i);
        if (!scl_validate_same_context(call, "an element of sema_objects", semaphore->context))
            return false;
    }
    return true;
}

static bool check_none_failed(struct scl_call *call, cl_uint wait_count, const cl_event *wait_list)
{
    for (cl_uint i = 0; i < wait_count; i++)
        if (wait_list[i]->status < CL_COMPLETE)
            return scl_refuse(call, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event_wait_list[%u] has failed", i);
    return true;
}

static cl_int enqueue(struct scl_call *call, cl_command_queue queue, cl_command_type type, cl_uint count,
                      const cl_semaphore_khr *semaphores, cl_uint wait_count, const cl_event *wait_list,
                      cl_event *event_out)
{
    if (!scl_validate_queue(call, queue) || !check_semaphores(call, queue, count, semaphores) ||
        !scl_validate_wait_list(call, wait_count, wait_list) || !check_none_failed(call, wait_count, wait_list))
        return call->status;
    struct scl_submission submission = {queue, type, NULL, wait_count, wait_list, .visible = event_out != NULL};
    submission.call = scl_application_call(call->name, NULL);
    cl_event event = scl_semaphore_submit(submission, count, semaphores);
    if (scl_validate_allocated(call, event) && event_out)
        *event_out = event;
    return call->status;
}

cl_int clEnqueueWaitSemaphoresKHR(cl_command_queue queue, cl_uint count, const cl_semaphore_khr *semaphores,
                                  const cl_semaphore_payload_khr *payloads, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event_out)
{
    (void)payloads;
    return enqueue(&(struct scl_call){.name = __func__}, queue, CL_COMMAND_SEMAPHORE_WAIT_KHR, count, semaphores,
                   wait_count, wait_list, event_out);
}

cl_int clEnqueueSignalSemaphoresKHR(cl_command_queue queue, cl_uint count, const cl_semaphore_khr *semaphores,
                                    const cl_semaphore_payload_khr *payloads, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event_out)
{
    (void)payloads;
    return enqueue(&(struct scl_call){.name = __func__}, queue, CL_COMMAND_SEMAPHORE_SIGNAL_KHR, count, semaphores,
                   wait_count, wait_list, event_out);
}
