/* Finding devices, counting references to them, and their clocks. */
#include "icd/device/device.h"

#include "icd/base/validate.h"
#include "icd/device/advice.h"
#include "runtime/base/clock.h"
#include "runtime/device/device.h"
#include "runtime/startup/platform.h"

cl_uint scl_device_count_of_type(struct scl_call *call, cl_device_type type)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (type != CL_DEVICE_TYPE_ALL && (type == 0 || type & ~known))
        return scl_refuse(call, CL_INVALID_DEVICE_TYPE, "device_type (%#lx) is not a set of device types", type);
    if (!scl_validate_allocated(call, scl_platform()))
        return 0;
    scl_advice_note_request(type & CL_DEVICE_TYPE_GPU &&
                            !(type & (scl_profile()->answered_types | CL_DEVICE_TYPE_DEFAULT)));
    if (type & scl_profile()->answered_types)
        return scl_platform()->device_count;
    if (type & CL_DEVICE_TYPE_DEFAULT)
        return 1;
    return scl_refuse(call, CL_DEVICE_NOT_FOUND, "no device has device_type (%#lx); SOFTCL_DEVICE_TYPE sets theirs",
                      type);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries, cl_device_id *devices,
                      cl_uint *num_devices)
{
    struct scl_call call = {.name = __func__};
    if ((platform && !scl_validate_platform(&call, platform)) ||
        !scl_validate_list_out(&call, "devices", num_entries, devices) ||
        !(devices || scl_validate_pointer(&call, "num_devices", num_devices)))
        return call.status;
    cl_uint count = scl_device_count_of_type(&call, type);
    for (cl_uint i = 0; devices && i < count && i < num_entries; i++)
        devices[i] = scl_platform()->devices[i];
    if (num_devices)
        *num_devices = count;
    return call.status;
}

cl_int clRetainDevice(cl_device_id device)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_device(&call, device) && scl_validate_version(&call, 120) && device->parent)
        scl_object_retain(&device->object);
    return call.status;
}

cl_int clReleaseDevice(cl_device_id device)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_device(&call, device) && scl_validate_version(&call, 120) && device->parent)
        return scl_release(&call, &device->object);
    return call.status;
}

static bool check_timer(struct scl_call *call, cl_device_id device, const cl_ulong *host_timestamp)
{
    return scl_validate_device(call, device) && scl_validate_version(call, 210) &&
           (!scl_profile()->least ||
            scl_refuse(call, CL_INVALID_OPERATION, "under SOFTCL_PROFILE the platform has no host timer")) &&
           scl_validate_pointer(call, "host_timestamp", host_timestamp);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    struct scl_call call = {.name = __func__};
    if (check_timer(&call, device, host_timestamp))
        *host_timestamp = scl_clock_now_ns();
    return call.status;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
    struct scl_call call = {.name = __func__};
    if (check_timer(&call, device, host_timestamp) && scl_validate_pointer(&call, "device_timestamp", device_timestamp))
        *device_timestamp = *host_timestamp = scl_clock_now_ns();
    return call.status;
}
