/* What the parts of a replay share. */
#include "tools/capture/stage.h"

#include "tools/command.h"

void *scl_stage_find(const struct scl_stage *stage, const char *name)
{
    const cl_icd_dispatch *api = stage->device.api;
    return api->clGetExtensionFunctionAddressForPlatform
               ? api->clGetExtensionFunctionAddressForPlatform(stage->device.platform, name)
               : api->clGetExtensionFunctionAddress(name);
}

void scl_stage_check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        scl_command_fail("the driver cannot %s: error %d", what, status);
}
