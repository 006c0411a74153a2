/* The command that calls a function of the application's. */
#pragma once

#include "runtime/memory/memory.h"
#include "runtime/schedule/command.h"

/* Copies the arguments, holds the buffers, and in the copy puts each one's address where its `places` entry points in
 * the original. Returns NULL without memory. */
struct scl_command *scl_native_create(void(CL_CALLBACK *function)(void *), const void *arguments, size_t argument_bytes,
                                      cl_uint buffer_count, const cl_mem *buffers, const void **places);
