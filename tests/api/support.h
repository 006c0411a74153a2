/* What the API tests share: an open device, ways to make things that fail the test if they cannot, and assertions. */
#pragma once

#include "runtime/base/opencl.h"
#include "tests/testing.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Opened afresh for each test. */
extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

/* For the calls that report through a pointer. */
extern cl_int status;

/* Defines a test. Each runs in a process of its own, so it can start with any settings and leave anything behind. The
 * arguments after the name are its environment, as "SOFTCL_THREADS=2". A program's argument picks one test. */
#define TEST(name, ...)                                                                                                \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void add_##name(void)                                                          \
    {                                                                                                                  \
        static const char *const environment[] = {"SOFTCL_LOG=error", __VA_ARGS__ __VA_OPT__(, ) NULL};                \
        add_test(#name, name, environment);                                                                            \
    }                                                                                                                  \
    static void name(void)

void add_test(const char *name, void (*function)(void), const char *const *environment);

#define assert_ok(call) assert_int_equal((cl_int)(call), CL_SUCCESS)

/* The call returns `code`, and the reason that the driver logs contains `reason`. */
#define assert_refused(code, reason, call)                                                                             \
    (capture_log(), expect_refusal((call), code, reason, #call, __FILE__, __LINE__))

/* The status of a call that is given &status, and must return NULL. */
#define NOT_MADE(call) (status = CL_SUCCESS, (call) ? CL_SUCCESS : status)

void capture_log(void);
void expect_refusal(cl_int result, cl_int code, const char *reason, const char *call, const char *file, int line);

/* What the driver logged while the device was being opened. */
const char *startup_log(void);

/* The answer to a query that fits in 64 bits, as in NUMBER(clGetMemObjectInfo, buffer, CL_MEM_SIZE). */
#define NUMBER(function, handle, query)                                                                                \
    (answer = 0, checked_answer(function(handle, query, sizeof answer, &answer, NULL)))
extern cl_ulong answer;
cl_ulong checked_answer(cl_int result);

/* An extension's function, as in EXTENSION(clMemFreeINTEL)(context, pointer). */
#define EXTENSION(name) ((__typeof__(name) *)extension_function(#name))
void *extension_function(const char *name);

/* `data` may be NULL if the flags need none. */
cl_mem make_buffer(cl_mem_flags flags, size_t bytes, void *data);
cl_mem make_sub_buffer(cl_mem buffer, cl_mem_flags flags, size_t offset, size_t bytes);
cl_mem make_image(cl_mem_flags flags, cl_image_format format, cl_image_desc shape, void *data);
cl_command_queue make_queue(cl_command_queue_properties mode);
cl_event make_user_event(void);
cl_program make_program(const char *source);

/* The build fails, and its log contains `reason`. */
void assert_build_fails(cl_program program, const char *options, const char *reason);

/* Lets the process map only so many more bytes. SIZE_MAX lifts the cap. */
void cap_memory(size_t bytes);

/* Builds the source, and returns its kernel named `k`. */
cl_kernel make_kernel(const char *source);
cl_kernel make_kernel_with(const char *options, const char *source);

void read_buffer(cl_mem buffer, size_t bytes, void *data);
void *map_buffer(cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes);
void unmap(cl_mem memory, void *pointer);

/* Runs a kernel whose only argument is `buffer` over `items` work-items, to its end. */
void launch_on(cl_kernel kernel, cl_mem buffer, size_t items);

/* Runs one work-item of a built program's kernel on a word that starts as 0, and returns the word. */
int result_of(cl_program program, const char *name);

cl_int status_of(cl_event event);

/* Waits, calling nothing in the driver, until another thread has raised the counter to `count`. */
void await_count(atomic_int *counter, int count);

/* The same sequence on every run. */
unsigned random_below(unsigned limit);
