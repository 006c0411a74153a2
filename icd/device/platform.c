/* The platform's entry points. */
#include "runtime/startup/platform.h"
#include "icd/base/validate.h"
#include "icd/device/identity.h"
#include "runtime/base/clock.h"
#include "runtime/device/device.h"

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_list_out(&call, "platforms", num_entries, platforms) ||
        !(platforms || scl_validate_pointer(&call, "num_platforms", num_platforms)) ||
        !scl_validate_allocated(&call, scl_platform()))
        return call.status;
    if (platforms)
        *platforms = scl_platform();
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

SCL_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t capacity_bytes, void *value,
                                    size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (platform && !scl_validate_platform(&call, platform))
        return call.status;
    const bool *has = scl_profile()->has;
    bool is_numeric = query == CL_PLATFORM_NUMERIC_VERSION || query == CL_PLATFORM_EXTENSIONS_WITH_VERSION;
    if ((query == CL_PLATFORM_HOST_TIMER_RESOLUTION && !scl_reply_since(&reply, query, 210)) ||
        (is_numeric && !has[SCL_HAS_cl_khr_extended_versioning] && !scl_reply_since(&reply, query, 300)))
        return call.status;

    switch (query) {
    case CL_PLATFORM_PROFILE:
        return scl_reply_string(&reply, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return scl_identity_reply_version(&reply, "", scl_profile()->version);
    case CL_PLATFORM_NUMERIC_VERSION:
        return scl_identity_reply_numeric_version(&reply);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return scl_reply_string(&reply, SCL_VENDOR);
    case CL_PLATFORM_EXTENSIONS:
        return scl_reply_string(&reply, scl_profile()->extensions);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return scl_identity_reply_features(&reply, false);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return SCL_REPLY(&reply, cl_ulong, scl_profile()->least ? 0 : scl_clock_resolution_ns());
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return scl_reply_string(&reply, "SOFTCL");
    case CL_PLATFORM_SEMAPHORE_TYPES_KHR:
        return has[SCL_HAS_cl_khr_semaphore] ? SCL_REPLY(&reply, cl_semaphore_type_khr, CL_SEMAPHORE_TYPE_BINARY_KHR)
                                             : scl_reply_unknown(&reply, query);
    default:
        return scl_reply_unknown(&reply, query);
    }
}
