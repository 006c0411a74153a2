/* The entry points of optional features that the device lacks. Each returns what the specification says it then must.
 */
#include "icd/base/validate.h"

/* The signatures are the specification's, and a refusal needs only the first handle. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

static cl_int refuse_extension(const char *name, const char *extension)
{
    struct scl_call call = {.name = name};
    scl_refuse(&call, CL_INVALID_OPERATION, "the device does not have %s", extension);
    return call.status;
}

cl_int clCreateSubDevicesEXT(cl_device_id in_device, const cl_device_partition_property_ext *properties,
                             cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices)
{
    return refuse_extension(__func__, "cl_ext_device_fission");
}

cl_int clRetainDeviceEXT(cl_device_id device)
{
    return refuse_extension(__func__, "cl_ext_device_fission");
}

cl_int clReleaseDeviceEXT(cl_device_id device)
{
    return refuse_extension(__func__, "cl_ext_device_fission");
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
