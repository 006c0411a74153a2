/* A program object: its source, and for each of its devices the last build. */
#pragma once

#include "runtime/context/context.h"
#include "runtime/program/module.h"

enum scl_program_input { SCL_PROGRAM_FROM_SOURCE, SCL_PROGRAM_FROM_IL, SCL_PROGRAM_FROM_BINARY, SCL_PROGRAM_FROM_LINK };

/* A program as it stands for one device. */
struct scl_device_build {
    cl_device_id device; /* The context holds it. */
    /* The rest is guarded by the program's lock, and is constant while the program has kernels. */
    cl_build_status status;
    char *options; /* NULL reads as empty, here and in the log. */
    char *log;
    struct scl_module *module; /* NULL while there is no binary. */
};

struct _cl_program {
    struct scl_object object;
    cl_context context; /* Held. */
    enum scl_program_input input;
    struct scl_record source;        /* Plain text, with a NUL after it. */
    struct scl_record strict_source; /* The same without liberties, if that differs. Else its data is NULL. */
    struct scl_record il;            /* Plain bytes. */
    struct scl_device_build *device_builds;
    cl_uint device_count;

    pthread_mutex_t lock;
    pthread_cond_t build_ended;
    size_t kernel_count; /* Guarded by `lock`, as are the next two. */
    struct scl_specialization *constants;
    size_t constant_count;
};

/* Returns a program without source or binaries, or NULL without memory. */
cl_program scl_program_create(cl_context context, enum scl_program_input input, const cl_device_id *devices,
                              cl_uint device_count);

/* Takes the arguments of clCreateProgramWithSource. Returns NULL without memory. */
cl_program scl_program_create_from_source(cl_context context, cl_uint count, const char **strings,
                                          const size_t *lengths);

/* Copies a module that scl_il_check accepts. Returns NULL without memory. */
cl_program scl_program_create_from_il(cl_context context, struct scl_bytes il);

/* Sets a specialisation constant for later builds. Returns false without memory. */
bool scl_program_specialize(cl_program program, struct scl_specialization constant);

/* Copies a valid binary for each device. Returns NULL without memory. */
cl_program scl_program_create_from_binaries(cl_context context, const cl_device_id *devices, cl_uint device_count,
                                            const size_t *lengths, const unsigned char **binaries);

/* The device build of the device, or of the nearest device that it was partitioned from. NULL if there is neither. */
struct scl_device_build *scl_program_device_build(cl_program program, cl_device_id device);

/* The same, but a sub-device that has no build of its own uses its parent's. Hold the program's lock. */
const struct scl_device_build *scl_program_serving_build(cl_program program, cl_device_id device);

/* The device build's module if it is a built executable, else NULL. Hold the program's lock, or one of its kernels. */
struct scl_module *scl_device_build_executable(const struct scl_device_build *device_build);

/* The first executable among the device builds, under the same rule. */
struct scl_module *scl_program_executable(cl_program program);

/* Takes the program's lock at a time when no build is running. */
void scl_program_lock_idle(cl_program program);
