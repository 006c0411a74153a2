/* The platform. Every other object is made after it, so making it is what starts the driver. */
#pragma once

#include "runtime/device/device.h"

struct _cl_platform_id {
    struct scl_object object;
    cl_uint device_count;
    cl_device_id *devices;
};

/* Made on the first call. NULL if memory ran out then. Thread-safe. */
cl_platform_id scl_platform(void);
