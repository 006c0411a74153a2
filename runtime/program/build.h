/* One call of clBuildProgram, clCompileProgram or clLinkProgram, from its start to its callback. */
#pragma once

#include "runtime/program/build_request.h"
#include "runtime/program/program.h"

typedef void(CL_CALLBACK *scl_build_callback)(cl_program program, void *user_data);

struct scl_build {
    cl_program program; /* Held. */
    scl_build_callback callback;
    void *user_data;
    /* One for each of the program's device builds. Those left as zeros are not part of the build. */
    struct scl_build_request requests[];
};

/* Returns a build without requests, or NULL without memory. */
struct scl_build *scl_build_create(cl_program program, scl_build_callback callback, void *user_data);
void scl_build_destroy(struct scl_build *build);

/* Marks the build's device builds as in progress. Returns NULL, or why the program cannot be built now, having changed
 * nothing. Afterwards the build must go to scl_build_run or scl_build_reject. */
const char *scl_build_claim(struct scl_build *build, const char *options);

/* Makes the modules, calls back, and destroys the build. With a callback that happens on another thread and the result
 * is CL_SUCCESS; else it is as from scl_build_request_make. */
cl_int scl_build_run(struct scl_build *build);

/* Fails the device builds with `complaint` in their logs, and destroys the build. There is no callback. */
void scl_build_reject(struct scl_build *build, const char *complaint);
