/* Opens a driver as an ICD loader would. */
#include "tools/device.h"

#include "tools/command.h"

#include <dlfcn.h>

const char *scl_device_open(struct scl_device *device, const char *library)
{
    void *loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *(*find)(const char *) = loaded ? dlsym(loaded, "clGetExtensionFunctionAddress") : NULL;
    if (!find)
        return dlerror();
    clIcdGetPlatformIDsKHR_fn list_platforms = (clIcdGetPlatformIDsKHR_fn)find("clIcdGetPlatformIDsKHR");
    if (!list_platforms || list_platforms(1, &device->platform, NULL) != CL_SUCCESS)
        return "it has no platform";
    device->api = *(const cl_icd_dispatch **)device->platform;
    if (device->api->clGetDeviceIDs(device->platform, CL_DEVICE_TYPE_ALL, 1, &device->id, NULL) != CL_SUCCESS)
        return "it has no device";
    device->context = device->api->clCreateContext(NULL, 1, &device->id, NULL, NULL, NULL);
    return device->context ? NULL : "it cannot make a context";
}

char *scl_device_build_log(const struct scl_device *device, cl_program program)
{
    size_t bytes = 0;
    device->api->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = scl_command_allocate(bytes + 1);
    log[0] = '\0';
    device->api->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    return log;
}
