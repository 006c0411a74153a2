/* What the entry points that make buffers, images and shared allocations have in common. */
#pragma once

#include "icd/base/call.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/shared.h"

/* Makes the object of a checked request, or refuses the call and returns NULL. */
cl_mem scl_memory_create_or_refuse(struct scl_call *call, const struct scl_memory_request *request);

/* Checks the request's size and the alignment, and makes the allocation, or refuses the call and returns NULL. */
void *scl_memory_allocate_or_refuse(struct scl_call *call, const struct scl_shared *request, cl_uint alignment);

/* Frees an allocation of the call's context, or refuses with CL_INVALID_VALUE. Accepts NULL. */
bool scl_memory_free_or_refuse(struct scl_call *call, void *pointer);

/* Refuses the size of a buffer or of a shared allocation with CL_INVALID_BUFFER_SIZE. */
bool scl_memory_check_size(struct scl_call *call, size_t size);
