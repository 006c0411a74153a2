/* The checks that the entry points of programs share, in the manner of icd/base/validate.h. */
#pragma once

#include "icd/base/validate.h"

bool scl_validate_program(struct scl_call *call, const char *name, cl_program program);

/* A list that may be absent, of devices of the call's context. */
bool scl_validate_device_list(struct scl_call *call, cl_uint device_count, const cl_device_id *devices);

/* A valid device that the program was made for, or a sub-device of one. */
bool scl_validate_program_device(struct scl_call *call, cl_program program, cl_device_id device);
