/* What kernels have printed on one thread, on its way to standard output. */
#pragma once

#include <stdio.h>

/* Starts as zeros. Only one thread uses it. */
struct scl_output {
    FILE *stream; /* Opened by the first printf. It collects into the next two. */
    char *text;
    size_t bytes;
};

void scl_output_deliver(struct scl_output *output);
void scl_output_finish(struct scl_output *output);
