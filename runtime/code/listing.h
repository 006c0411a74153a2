/* A kernel's code as text, for `softcl compile`. */
#pragma once

#include "runtime/program/kernel_info.h"

/* Generates the code that a hot launch in long rows would get, knowing nothing of its arguments. `form` is
 * SCL_TAG_IR, SCL_TAG_ASSEMBLY, or SCL_TAG_REMARKS for those of the vector engine by source line. Sets `result` to the
 * compiler's, and returns as scl_job_run does. */
cl_int scl_listing_make(const struct scl_kernel_info *info, enum scl_tag form, struct scl_record *result);
