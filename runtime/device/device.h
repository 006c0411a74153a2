/* Devices and their sub-devices. All are constant once made, and all run the same code. */
#pragma once

#include "runtime/base/object.h"
#include "runtime/base/properties.h"
#include "runtime/device/profile.h"
#include "runtime/process/machine.h"

struct _cl_device_id {
    struct scl_object object;
    cl_device_id parent; /* Held. NULL for a root device, which lives as long as the process. */
    cl_uint first_unit;  /* Its compute units are a run of the machine's, in the order of the topology. */
    cl_uint compute_units;
    struct scl_properties partition; /* How it was made, as CL_DEVICE_PARTITION_TYPE answers. */
};

/* Returns a device with a copy of `partition`, or NULL without memory. */
cl_device_id scl_device_create(cl_device_id parent, cl_uint first_unit, cl_uint compute_units,
                               struct scl_properties partition);
