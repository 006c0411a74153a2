/* The entry points of contexts. */
#include "runtime/context/context.h"

#include "icd/base/reply.h"
#include "icd/base/validate.h"
#include "icd/device/advice.h"
#include "icd/device/device.h"
#include "runtime/check/application/application.h"
#include "runtime/startup/platform.h"

#include <string.h>

static bool check_property(struct scl_call *call, const uint64_t pair[2])
{
    cl_platform_id platform;
    switch (pair[0]) {
    case CL_CONTEXT_PLATFORM:
        memcpy((void *)&platform, &pair[1], sizeof(cl_platform_id));
        return scl_validate_handle(call, "CL_CONTEXT_PLATFORM", platform, SCL_KIND_PLATFORM);
    case CL_CONTEXT_INTEROP_USER_SYNC:
        if (scl_profile()->version < 120)
            break;
        return pair[1] <= CL_TRUE ||
               scl_refuse(call, CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC (%#lx) is not a cl_bool", pair[1]);
    case CL_CONTEXT_MEMORY_INITIALIZE_KHR:
        if (!scl_profile()->has[SCL_HAS_cl_khr_initialize_memory])
            break;
        return !(pair[1] &
                 ~(uint64_t)(CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR | CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR)) ||
               scl_refuse(call, CL_INVALID_PROPERTY, "CL_CONTEXT_MEMORY_INITIALIZE_KHR (%#lx) has unknown bits",
                          pair[1]);
    default:
        break;
    }
    return scl_refuse(call, CL_INVALID_PROPERTY, "the property %#lx is not supported", pair[0]);
}

static bool check_options(struct scl_call *call, struct scl_properties properties, scl_context_callback callback,
                          const void *user_data)
{
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2)
        if (!check_property(call, pair))
            return false;
    return scl_validate_distinct_properties(call, properties, CL_INVALID_PROPERTY) &&
           (callback || !user_data || scl_refuse(call, CL_INVALID_VALUE, "user_data is given without pfn_notify"));
}

static bool check_devices(struct scl_call *call, cl_uint count, const cl_device_id *devices)
{
    if (!scl_validate_pointer(call, "devices", (const void *)devices))
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!scl_validate_device(call, devices[i]))
            return false;
    return count > 0 || scl_refuse(call, CL_INVALID_VALUE, "num_devices is 0");
}

cl_context clCreateContext(const cl_context_properties *list, cl_uint num_devices, const cl_device_id *devices,
                           scl_context_callback callback, void *user_data, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_properties properties = scl_properties_borrow(list);
    if (!check_options(&call, properties, callback, user_data) || !check_devices(&call, num_devices, devices))
        return scl_return(&call, NULL, status_out);
    scl_advice_note_context();
    return scl_return(&call, scl_context_create(devices, num_devices, properties, callback, user_data), status_out);
}

cl_context clCreateContextFromType(const cl_context_properties *list, cl_device_type type,
                                   scl_context_callback callback, void *user_data, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_properties properties = scl_properties_borrow(list);
    cl_uint count = check_options(&call, properties, callback, user_data) ? scl_device_count_of_type(&call, type) : 0;
    if (count == 0)
        return scl_return(&call, NULL, status_out);
    scl_advice_note_context();
    cl_context context = scl_context_create(scl_platform()->devices, count, properties, callback, user_data);
    return scl_return(&call, context, status_out);
}

cl_int clRetainContext(cl_context context)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_context(&call, context))
        scl_object_retain(&context->object);
    return call.status;
}

cl_int clReleaseContext(cl_context context)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_context(&call, context) ? scl_release(&call, &context->object) : call.status;
}

cl_int clGetContextInfo(cl_context context, cl_context_info query, size_t capacity_bytes, void *value,
                        size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_context(&call, context))
        return call.status;

    switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&context->object));
    case CL_CONTEXT_NUM_DEVICES:
        return SCL_REPLY(&reply, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return scl_reply_bytes(&reply, (const void *)context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return scl_reply_bytes(&reply, context->properties.words, context->properties.bytes);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK *callback)(cl_context, void *),
                                      void *user_data)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_context(&call, context) && scl_validate_version(&call, 300) &&
        scl_validate_pointer(&call, "pfn_notify", (const void *)callback) &&
        !scl_destructors_push(&context->destructors, (void (*)(void))callback, user_data))
        scl_validate_allocated(&call, NULL);
    if (call.status == CL_SUCCESS)
        scl_application_expect_destructor(&context->object, &context->destructors);
    return call.status;
}
