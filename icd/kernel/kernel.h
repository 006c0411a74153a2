/* The checks that the entry points of kernels share, in the manner of icd/base/validate.h. */
#pragma once

#include "icd/program/program.h"
#include "runtime/launch/kernel.h"

bool scl_validate_kernel(struct scl_call *call, cl_kernel kernel);
bool scl_validate_argument_index(struct scl_call *call, cl_kernel kernel, cl_uint index);

/* The kernel as it was built for the device, which may be NULL if the program has only one. NULL after a refusal. */
const struct scl_kernel_info *scl_validate_kernel_device(struct scl_call *call, cl_kernel kernel, cl_device_id device);

/* The work of clSetKernelArg, clSetKernelArgSVMPointer and clSetKernelExecInfo, for a kernel that is valid. */
bool scl_argument_set(struct scl_call *call, cl_kernel kernel, cl_uint index, size_t size, const void *value);
bool scl_argument_set_svm(struct scl_call *call, cl_kernel kernel, cl_uint index, const void *pointer);
bool scl_validate_exec_info(struct scl_call *call, cl_kernel_exec_info name, size_t size, const void *value);
