/* How a tool that lies above this layer follows the lives of memory objects and shared allocations. */
#pragma once

#include "runtime/memory/memory.h"
#include "runtime/memory/shared.h"

/* Each function is called on any thread. */
struct scl_memory_observer {
    /* Returns false without memory, and the object is then destroyed. */
    bool (*created)(cl_mem memory, bool is_written);
    void (*destroyed)(cl_mem memory);

    /* Sets the allocation's `shadow`, or returns false without memory. */
    bool (*allocated)(struct scl_shared *shared);
    void (*freed)(struct scl_shadow *shadow);

    /* Its addresses are about to be reused. This comes under the lock of the table of allocations. */
    void (*forgotten)(struct scl_shadow *shadow);
};

/* Set before any memory exists, or NULL. */
extern const struct scl_memory_observer *scl_memory_observer;
