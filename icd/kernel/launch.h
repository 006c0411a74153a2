/* The checks of a launch, which queues and command buffers share. The kernel and the device are valid. */
#pragma once

#include "icd/base/call.h"
#include "runtime/launch/launch.h"

/* An NDRange as the application gave it. */
struct scl_ndrange {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

/* Fills `range` as scl_launch_create takes it, and returns the kernel's function for the device. NULL is a refusal. */
struct scl_kernel_info *scl_launch_read_range(struct scl_call *call, cl_kernel kernel, cl_device_id device,
                                              const struct scl_ndrange *request, struct scl_launch *range);

/* Checks the kernel's arguments and makes the command, or refuses the call and returns NULL. */
struct scl_command *scl_launch_create_or_refuse(struct scl_call *call, cl_kernel kernel, struct scl_kernel_info *info,
                                                cl_device_id device, const struct scl_launch *range);
