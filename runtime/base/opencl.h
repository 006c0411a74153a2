/* The OpenCL API's types and constants, deprecated ones included. Nothing else in the driver includes <CL/...>. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

/* Released headers declare these at obsolete revisions of their extensions. */
#define clCommandBarrierWithWaitListKHR clCommandBarrierWithWaitListKHR_obsolete
#define clCommandCopyBufferKHR clCommandCopyBufferKHR_obsolete
#define clCommandCopyBufferRectKHR clCommandCopyBufferRectKHR_obsolete
#define clCommandCopyBufferToImageKHR clCommandCopyBufferToImageKHR_obsolete
#define clCommandCopyImageKHR clCommandCopyImageKHR_obsolete
#define clCommandCopyImageToBufferKHR clCommandCopyImageToBufferKHR_obsolete
#define clCommandFillBufferKHR clCommandFillBufferKHR_obsolete
#define clCommandFillImageKHR clCommandFillImageKHR_obsolete
#define clCommandSVMMemcpyKHR clCommandSVMMemcpyKHR_obsolete
#define clCommandSVMMemFillKHR clCommandSVMMemFillKHR_obsolete
#define clUpdateMutableCommandsKHR clUpdateMutableCommandsKHR_obsolete
#include <CL/cl_icd.h>
#undef clCommandBarrierWithWaitListKHR
#undef clCommandCopyBufferKHR
#undef clCommandCopyBufferRectKHR
#undef clCommandCopyBufferToImageKHR
#undef clCommandCopyImageKHR
#undef clCommandCopyImageToBufferKHR
#undef clCommandFillBufferKHR
#undef clCommandFillImageKHR
#undef clCommandSVMMemcpyKHR
#undef clCommandSVMMemFillKHR
#undef clUpdateMutableCommandsKHR

#include "runtime/base/opencl_recent.h"

#include "abi/count.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
