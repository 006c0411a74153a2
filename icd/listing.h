/* The one function that the driver offers its own command alone. It may change with any release. */
#pragma once

#include "compiler/compiler.h"
#include "runtime/opencl.h"

#define SCL_LISTING_FUNCTION "clListKernelSOFTCL"

/* Sets `result` as scl_listing_make does. The caller frees its data. */
typedef cl_int scl_listing_function(cl_kernel kernel, enum scl_tag form, struct scl_record *result);
scl_listing_function clListKernelSOFTCL;
