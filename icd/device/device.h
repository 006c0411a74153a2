/* What the entry points of devices share with those of contexts and with the info query. */
#pragma once

#include "icd/base/reply.h"

/* Returns how many of the platform's devices, from its first on, have the type. If none do, refuses the call. */
cl_uint scl_device_count_of_type(struct scl_call *call, cl_device_type type);

/* Whether clCreateSubDevices can divide the device, and along which affinity domains. */
bool scl_device_is_divisible(cl_device_id device);
cl_device_affinity_domain scl_device_affinity_domains(cl_device_id device);

/* Answers a query that an extension of the API adds, and refuses any other as unknown. */
cl_int scl_device_reply_extension(struct scl_reply *reply, cl_device_id device, cl_device_info query);
