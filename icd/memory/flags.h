/* The checks of a memory object's flags. */
#pragma once

#include "icd/base/call.h"
#include "runtime/memory/memory.h"

/* Refuses unknown bits, but those of `extra`, and bits that exclude each other. */
bool scl_flags_check(struct scl_call *call, cl_mem_flags flags, cl_mem_flags extra);

/* Checks the request's properties, and its flags against its host pointer and its parent, whose flags it inherits. */
bool scl_flags_check_request(struct scl_call *call, struct scl_memory_request *request);

/* Whether the host may read the object's bytes, if `access` has CL_MAP_READ, and write them, if it has another bit. */
bool scl_flags_check_host_access(struct scl_call *call, cl_mem memory, cl_map_flags access);

/* Whether any command may write the object. */
bool scl_flags_check_mutable(struct scl_call *call, cl_mem memory);

bool scl_flags_check_map(struct scl_call *call, cl_map_flags flags);
bool scl_flags_check_migration(struct scl_call *call, cl_mem_migration_flags flags);
