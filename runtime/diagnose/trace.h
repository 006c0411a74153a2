/* The timeline that SOFTCL_TRACE asks for, in the Chrome trace format. Thread-safe. Times are by scl_clock_now_ns. */
#pragma once

#include "runtime/base/fork.h"

#include <stdbool.h>
#include <stdint.h>

/* Set by scl_trace_open, before any object exists. Nothing else here may be called while it is false. */
extern bool scl_tracing;

/* Starts the trace if there is to be one. Call it once. */
void scl_trace_open(void);

/* Something that the calling thread did from `start_ns` until now. `detail` follows the name, unless it is NULL. */
void scl_trace_span(const char *category, const char *name, const char *detail, uint64_t start_ns);

/* A command, from its first step to its last, whichever threads ran them. */
void scl_trace_command(const char *name, const void *queue, uint64_t queued_ns, uint64_t start_ns, uint64_t end_ns,
                       int status);

extern const struct scl_fork_handlers scl_trace_fork_handlers;
