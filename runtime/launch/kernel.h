/* A kernel object: a kernel function and the arguments that have been set.
 *
 * As the specification allows, setting arguments is not thread-safe. Any number of threads may launch or query.
 */
#pragma once

#include "runtime/memory/memory.h"
#include "runtime/program/kernel_info.h"
#include "runtime/program/program.h"

struct scl_argument {
    bool is_set;
    bool is_address;        /* It was given as a pointer that is not NULL, and so has no memory object. */
    cl_mem memory;          /* Not held: the application may release it, and must then set another before a launch. */
    cl_command_queue queue; /* Likewise. */
    uint64_t serial;        /* Of either. */
    size_t memory_bytes;
    size_t local_bytes;
};

struct _cl_kernel {
    struct scl_object object;
    cl_program program;           /* Held. It counts this kernel, and so keeps its modules. */
    struct scl_kernel_info *info; /* From the program's first executable. */
    struct scl_argument *arguments;
    char *block; /* As abi/kernel.h lays it out, but for the offsets of local arguments. */
    uint32_t unset_count;
    bool has_execution_info; /* So it may reach memory that no argument names. */
};

/* Hold the program's lock. Returns NULL without memory. */
cl_kernel scl_kernel_create(cl_program program, struct scl_kernel_info *info);

/* Returns NULL without memory. */
cl_kernel scl_kernel_clone(cl_kernel original);

/* The kernel's function as it was built for the device, or NULL if it was not. */
struct scl_kernel_info *scl_kernel_built_for(cl_kernel kernel, cl_device_id device);

/* `value` has as many bytes as the parameter. */
void scl_kernel_set_value(cl_kernel kernel, cl_uint index, const void *value);

void scl_kernel_set_queue(cl_kernel kernel, cl_uint index, cl_command_queue queue);

/* Any memory object, or NULL. */
void scl_kernel_set_memory(cl_kernel kernel, cl_uint index, cl_mem memory);

void scl_kernel_set_address(cl_kernel kernel, cl_uint index, uint64_t address);
void scl_kernel_set_local(cl_kernel kernel, cl_uint index, size_t bytes);

/* The local variables of `info` and the kernel's local arguments, without padding. Saturates. */
uint64_t scl_kernel_local_bytes(cl_kernel kernel, const struct scl_kernel_info *info);
