/* The timeline that SOFTCL_TRACE asks for, in the Chrome trace format. Thread-safe. Times are by scl_clock_now_ns. */
#pragma once

#include "runtime/base/fork.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set by scl_trace_open, before any object exists. Nothing else here may be called while it is false. */
extern bool scl_tracing;

/* Starts the trace if there is to be one. Call it once. */
void scl_trace_open(void);

/* Something that the calling thread did from `start_ns` until now. `detail` follows the name, unless it is NULL. */
void scl_trace_span(const char *category, const char *name, const char *detail, uint64_t start_ns);

/* The members of a JSON object. Only `size` need start as 0. One that there is no room for is left out. */
struct scl_trace_members {
    size_t size;
    char text[3000];
};

/* The name is plain ASCII, and the format gives a JSON value. */
__attribute__((format(printf, 3, 4))) void scl_trace_add_member(struct scl_trace_members *members, const char *name,
                                                                const char *format, ...);
void scl_trace_add_text(struct scl_trace_members *members, const char *name, const char *text);

/* A call of the API on this thread. */
void scl_trace_call(const char *name, uint64_t start_ns, uint64_t end_ns, const struct scl_trace_members *arguments);

/* A command, from its first step to its last, whichever threads ran them. */
void scl_trace_command(const char *name, const void *queue, uint64_t queued_ns, uint64_t start_ns, uint64_t end_ns,
                       int status);

extern const struct scl_fork_handlers scl_trace_fork_handlers;
