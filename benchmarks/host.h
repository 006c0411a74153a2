/* What the benchmarks share. Any error ends the process. */
#pragma once

#include "runtime/base/clock.h"
#include "runtime/base/opencl.h"

#include <stdio.h>
#include <stdlib.h>

struct host {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

void check(cl_int status);
void *made(void *object);

struct host open_host(void);
void close_host(struct host host);

/* The kernel `name` of a program of its own. */
cl_kernel build_kernel(struct host host, const char *source, const char *options, const char *name);

/* A kernel of a program of its own, that adds `addend` to each word of its one argument. */
cl_kernel build_adder(struct host host, unsigned addend);

/* Launches a kernel whose one argument is `buffer`. */
void enqueue_over(struct host host, cl_kernel kernel, cl_mem buffer, size_t items);

/* Holds so many words, all zero. */
cl_mem make_zeros(struct host host, size_t words);

cl_uint first_word(struct host host, cl_mem buffer);

/* A number from /proc/self/status, such as that after "VmRSS:". */
long process_figure(const char *label);
