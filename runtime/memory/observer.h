/* How the checker, which lies above this layer, follows what the host does to memory objects. */
#pragma once

#include "runtime/memory/mapping.h"

/* Each function takes any memory object, and is called on any thread. */
struct scl_memory_observer {
    /* Returns false without memory, and the object is then destroyed. */
    bool (*created)(cl_mem memory, bool is_written);
    void (*destroyed)(cl_mem memory);

    /* A command has written a box: with a copy of `from`, unless that has no memory object. */
    void (*written)(struct scl_place to, struct scl_place from, struct scl_extent extent);

    /* Code that nobody watches may write any of the object. */
    void (*exposed)(cl_mem memory);

    /* Takes the command of a map or an unmap, which may be NULL, and returns it or another; NULL without memory. */
    struct scl_command *(*wrap_mapping)(struct scl_command *command, const struct scl_mapping *mapping, bool is_map);
};

/* Set before any memory object exists, if the checker is on. Else NULL. */
extern const struct scl_memory_observer *scl_memory_observer;
