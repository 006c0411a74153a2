/* Queues on the device, to which only kernels enqueue. */
#pragma once

#include "icd/base/validate.h"

#define SCL_DEVICE_QUEUE_PREFERRED_BYTES (16U << 20)
#define SCL_DEVICE_QUEUE_MAX_BYTES (256U << 20)

/* The device and the mode are valid. Returns NULL after a refusal, or without memory. */
cl_command_queue scl_device_queue_create(struct scl_call *call, cl_device_id device, cl_command_queue_properties mode,
                                         struct scl_properties properties);

/* For CL_QUEUE_DEVICE_DEFAULT. The result has no reference of its own. */
cl_command_queue scl_device_queue_default(cl_command_queue queue);
