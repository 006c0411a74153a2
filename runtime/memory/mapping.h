/* The regions of memory objects that the application has mapped. A mapping exists from when its map is enqueued to
 * when its unmap is. Thread-safe. */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/memory/transfer.h"

struct scl_mapping {
    cl_mem memory;
    struct scl_rectangle rectangle; /* In the object's `data`. */
    struct scl_extent extent;
    cl_map_flags flags;
};

/* Records a copy of the mapping. Returns CL_INVALID_OPERATION if it is for writing and overlaps another that is, or
 * CL_OUT_OF_HOST_MEMORY. */
cl_int scl_mapping_add(const struct scl_mapping *mapping);

/* Moves the newest mapping of `memory` at `pointer` into `*mapping`, or returns false if there is none. */
bool scl_mapping_remove(cl_mem memory, const void *pointer, struct scl_mapping *mapping);

cl_uint scl_mapping_count(cl_mem memory);

/* For an object that is dying. */
void scl_mapping_discard_all(cl_mem memory);

/* What the application gets. */
void *scl_mapping_pointer(const struct scl_mapping *mapping);

/* The commands that begin and end a mapping. They copy nothing where the object's mirror is its data. */
struct scl_command *scl_mapping_create_map(const struct scl_mapping *mapping);
struct scl_command *scl_mapping_create_unmap(const struct scl_mapping *mapping);

/* The same for shared virtual memory. It has no work, but tells an observer. */
struct scl_command *scl_mapping_create_for_svm(struct scl_place place, size_t bytes, cl_map_flags flags, bool is_map);

extern const struct scl_fork_handlers scl_mapping_fork_handlers;
