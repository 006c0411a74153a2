/* What kernels have printed on one thread, on its way to standard output. */
#pragma once

#include "runtime/host/format.h"

/* Starts as zeros. Only one thread uses it. */
struct scl_output {
    struct scl_printed text;
};

/* Writes the text after all that the application has given to `stdout`, and leaves the stream's state as it was. */
void scl_output_deliver(struct scl_output *output);
void scl_output_finish(struct scl_output *output);

/* For a thread that enqueues a kernel that prints. It may hold the lock of `stdout` until the kernel ends, and then no
 * other thread could put the application's earlier output first. */
void scl_output_expect(void);
