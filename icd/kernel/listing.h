/* The functions that the driver offers its own command alone. They may change with any release. */
#pragma once

#include "abi/job.h"
#include "runtime/base/opencl.h"

#define SCL_LISTING_FUNCTION "clListKernelSOFTCL"
#define SCL_HEADERS_FUNCTION "clListHeadersSOFTCL"

/* Sets `result` as scl_listing_make does. The caller frees its data. */
typedef cl_int scl_listing_function(cl_kernel kernel, enum scl_tag form, struct scl_record *result);
scl_listing_function clListKernelSOFTCL;

/* Adds an SCL_TAG_FILE_NAME to `result` for each header that a built program has read. The caller frees its data. */
typedef cl_int scl_headers_function(cl_program program, struct scl_record *result);
scl_headers_function clListHeadersSOFTCL;
