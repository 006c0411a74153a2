/* Writes to `stdout` and `stderr`, which are the application's, whatever state they are in. Thread-safe. */
#pragma once

#include "runtime/base/fork.h"

#include <stdio.h>

/* Writes the text after all that the application has given to the stream, and leaves the stream's state as it was. */
void scl_stream_write(FILE *stream, const char *text, size_t bytes);

/* Writes what the application has given to the stream, unless another thread has locked it. */
void scl_stream_flush(FILE *stream);

extern const struct scl_fork_handlers scl_stream_fork_handlers;
