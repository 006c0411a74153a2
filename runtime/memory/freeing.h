/* The command of clEnqueueSVMFree. */
#pragma once

#include "runtime/schedule/command.h"

typedef void(CL_CALLBACK *scl_freeing_function)(cl_command_queue queue, cl_uint count, void *pointers[],
                                                void *user_data);

/* Copies the list. Without a `function`, the pointers are freed as shared allocations. Returns NULL without memory. */
struct scl_command *scl_freeing_create(cl_command_queue queue, cl_uint count, void *const *pointers,
                                       scl_freeing_function function, void *user_data);
