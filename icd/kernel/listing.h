/* The functions that the driver offers its own command alone. They may change with any release. */
#pragma once

#include "abi/job.h"
#include "runtime/base/opencl.h"

#define SCL_LISTING_FUNCTION "clListKernelSOFTCL"
#define SCL_HEADERS_FUNCTION "clListHeadersSOFTCL"
#define SCL_VARIABLES_FUNCTION "clListVariablesSOFTCL"
#define SCL_UNSET_FUNCTION "clMarkUnsetSOFTCL"

/* Sets `result` as scl_listing_make does. The caller frees its data. */
typedef cl_int scl_listing_function(cl_kernel kernel, enum scl_tag form, struct scl_record *result);
scl_listing_function clListKernelSOFTCL;

/* Adds an SCL_TAG_FILE_NAME to `result` for each header that a built program has read. The caller frees its data. */
typedef cl_int scl_headers_function(cl_program program, struct scl_record *result);
scl_headers_function clListHeadersSOFTCL;

/* Makes the variables of the kernel's program, and adds to `result` as scl_blocks_list_variables does. */
typedef cl_int scl_variables_function(cl_kernel kernel, struct scl_record *result);
scl_variables_function clListVariablesSOFTCL;

/* Tells the checker, if it is on, which bits are unset: of an idle memory object that owns its bytes, or with NULL for
 * that, of the shared allocation at `start`. `bits` has `bytes`, as that must. */
typedef cl_int scl_unset_function(cl_mem memory, const void *start, const void *bits, size_t bytes);
scl_unset_function clMarkUnsetSOFTCL;
