/* Short ways to do what the cases do often. Each ends the process with status 1 if a call fails. */
#pragma once

#include "runtime/base/opencl.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 5000, BYTES = COUNT * sizeof(int) };

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue, other, loose; /* The last is out of order. */

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
#define OK(call) REQUIRE((call) == CL_SUCCESS)
_Noreturn void give_up(const char *text, const char *file, int line);

/* The three last arguments of an enqueuing that needs no events. */
#define ALONE 0, NULL, NULL

#define EXTENSION(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))

void open_device(void);

/* Waits for the queues, and releases all that these functions have made. */
void close_device(void);

/* These give objects for close_device to release. Zeros fill a buffer that has no flags. */
cl_mem keep(cl_mem memory);
cl_event *new_event(void);
cl_mem new_buffer(cl_mem_flags flags, size_t bytes, void *data);
cl_mem new_sub_buffer(cl_mem buffer, size_t offset, size_t bytes);
cl_event new_user_event(void);
cl_semaphore_khr new_semaphore(void);
cl_command_buffer_khr new_command_buffer(cl_command_queue on);

/* One of the kernels of support.c, with each of its first `count` arguments a memory object or a shared pointer. */
cl_kernel prepare(const char *name, cl_uint count, ...);

void launch(cl_command_queue on, cl_kernel kernel, size_t items);
void fill(cl_command_queue on, cl_mem buffer, size_t offset, size_t bytes, cl_event *event_out);
int *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes);
void unmap(cl_mem buffer, void *pointer);
int first_of(cl_mem buffer);

/* An allocation of BYTES. The first is filled with zeros. */
int *new_svm(cl_svm_mem_flags flags);
int *new_unset_svm(cl_svm_mem_flags flags);
int *new_usm(cl_unified_shared_memory_type_intel type);

/* BYTES of zeros, so far from all other mappings that nothing takes their place after munmap. */
void *map_far_away(void);

void poll_until_complete(cl_event event);

/* Waits for the event's callback, and calls nothing else. */
void await_callback(cl_event event);

/* Keeps the compiler from dropping a read. */
void use(int value);
