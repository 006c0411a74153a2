/* The options of clBuildProgram, clCompileProgram and clLinkProgram. */
#pragma once

#include "abi/job.h"
#include "runtime/base/opencl.h"

/* What options ask of a program's kernels when they run. Program binaries store these values. */
enum scl_program_flag {
    SCL_PROGRAM_FLUSH_DENORMALS = 1 << 0,
    SCL_PROGRAM_ARGUMENT_INFO = 1 << 2,
};

enum scl_build_step { SCL_BUILD_COMPILE = 1, SCL_BUILD_LINK = 2 };

struct scl_options {
    uint32_t flags;    /* enum scl_program_flag */
    unsigned language; /* -cl-std, times 100, or 0. */
    bool is_cxx;       /* The language is the C++ for OpenCL that is based on that version. */
    bool create_library;
    bool keeps_source;              /* -g */
    struct scl_record for_compiler; /* Fields of a job. */
    char complaint[200];            /* Why the options are invalid. */
};

/* Returns CL_SUCCESS, CL_INVALID_BUILD_OPTIONS or CL_OUT_OF_HOST_MEMORY. Call scl_options_finish in any case. */
cl_int scl_options_parse(struct scl_options *options, const char *text, enum scl_build_step step);
void scl_options_finish(struct scl_options *options);
