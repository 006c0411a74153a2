/* How to make one module: a copy of everything that a build needs, so that it can run after its call has returned. */
#pragma once

#include "runtime/program/module.h"
#include "runtime/program/options.h"

struct scl_build_request {
    cl_program_binary_type type;
    uint32_t flags;                /* enum scl_program_flag */
    struct scl_record job;         /* Empty when there is nothing to make. */
    struct scl_record provenances; /* For the binary. */
    bool has_foreign_input;        /* It links a binary that was made in another dialect. */
    uint32_t call;                 /* The application's, for the observer. */
};

/* Is told of each request that has succeeded, with the compiler's result. Set before any program exists, or NULL. */
typedef void scl_build_observation(const struct scl_build_request *request, struct scl_bytes result);
extern scl_build_observation *scl_build_observer;

void scl_build_request_init_compile(struct scl_build_request *request, scl_dialect dialect, cl_program_binary_type type,
                                    struct scl_bytes source, const char *options_text,
                                    const struct scl_options *options);
/* What a dialect that grants no liberty would compile instead. Its data is NULL if that is the same. */
void scl_build_request_note_strict_source(struct scl_build_request *request, struct scl_bytes source);
void scl_build_request_add_header(struct scl_build_request *request, const char *name, struct scl_bytes text);

void scl_build_request_init_il(struct scl_build_request *request, scl_dialect dialect, cl_program_binary_type type,
                               struct scl_bytes il, const char *options_text, const struct scl_options *options);
void scl_build_request_add_constant(struct scl_build_request *request, const struct scl_specialization *constant);

void scl_build_request_init_link(struct scl_build_request *request, struct scl_module *const *inputs,
                                 size_t input_count, const struct scl_options *options);

/* Adds the headers that the job has read to the provenances. */
void scl_build_request_note_headers(struct scl_build_request *request, struct scl_bytes result);

void scl_build_request_finish(struct scl_build_request *request);

bool scl_build_request_equals(const struct scl_build_request *request, const struct scl_build_request *other);

/* Returns as scl_job_run does, or CL_INVALID_BINARY; this is where running out of memory in the calls above shows. Sets
 * `*log`, which the caller frees and which may be NULL, and on success `*module`. */
cl_int scl_build_request_make(struct scl_build_request *request, struct scl_module **module, char **log);
