/* A driver's first device, reached without an ICD loader. */
#pragma once

#include "runtime/base/opencl.h"

struct scl_device {
    const cl_icd_dispatch *api;
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
};

/* Loads a driver's library, and makes a context. Returns NULL, or why it cannot. */
const char *scl_device_open(struct scl_device *device, const char *library);

/* The build log of a program, to be freed. */
char *scl_device_build_log(const struct scl_device *device, cl_program program);
