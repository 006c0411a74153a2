/* Memory that the application knows by its address: SVM and USM allocations.
 *
 * One table holds those of all contexts. A freed allocation stays in it for a while and keeps its addresses, so that a
 * late use of it can be told from a use of something newer. Thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/context/context.h"

/* The type of what clSVMAlloc gives. The others are the CL_MEM_TYPE_..._INTEL. */
#define SCL_SHARED_SVM 0

struct scl_shared {
    char *start;
    size_t bytes;
    cl_context context;  /* Held until the allocation is freed. */
    cl_device_id device; /* One of the context's, or NULL. */
    cl_uint type;
    cl_bitfield flags; /* As given: cl_svm_mem_flags or cl_mem_alloc_flags_intel. */
    bool is_freed;
    uint32_t call;             /* That makes it, for the observer of runtime/memory/observer.h. */
    struct scl_shadow *shadow; /* It belongs to that. */
};

/* Makes the allocation that `request` describes but for its start, aligned to SCL_MAX_ALIGNMENT at least. `alignment`
 * is 0 or a power of two. Returns NULL if the device or the system has no room. */
void *scl_shared_allocate(const struct scl_shared *request, size_t alignment);

/* Returns false, and does nothing, unless a live allocation of the context starts at `pointer`. */
bool scl_shared_free(cl_context context, void *pointer);

/* Copies the allocation, live or freed, that `pointer` is within. Returns false, and leaves zeros, if there is none. */
bool scl_shared_find(const void *pointer, struct scl_shared *found);

/* Calls `visit`, under the table's lock, for each allocation, live or freed. */
void scl_shared_visit(void (*visit)(const struct scl_shared *shared, void *argument), void *argument);

/* Copies bytes of an allocation that another thread may free. If it has, they are zeros. */
void scl_shared_read(void *to, const char *from, size_t bytes);

extern const struct scl_fork_handlers scl_shared_fork_handlers;
