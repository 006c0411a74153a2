/* What the entry points that make buffers and images share. */
#pragma once

#include "icd/call.h"
#include "runtime/memory/memory.h"

/* Makes the object of a checked request, or refuses the call and returns NULL. */
cl_mem scl_memory_create_or_refuse(struct scl_call *call, const struct scl_memory_request *request);
