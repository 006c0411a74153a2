/* Gathers what kernels print, and takes it to standard output. */
#include "runtime/host/output.h"

#include "runtime/base/stream.h"
#include "runtime/host/fibers.h"
#include "runtime/host/worker_state.h"

#include <stdlib.h>

enum { OUTPUT_BYTES = 64 << 10 }; /* Output is delivered when this much has gathered. */

void scl_output_deliver(struct scl_output *output)
{
    if (output->text.bytes)
        scl_stream_write(stdout, output->text.data, output->text.bytes);
    output->text.bytes = 0;
}

void scl_output_finish(struct scl_output *output)
{
    free(output->text.data);
}

void scl_output_expect(void)
{
    scl_stream_flush(stdout);
}

struct print {
    struct scl_output *output;
    const char *format;
    const void *arguments;
    size_t arguments_bytes;
    bool succeeded;
};

static void print(void *argument)
{
    struct print *call = argument;
    call->succeeded = scl_format_print(&call->output->text, call->format, call->arguments, call->arguments_bytes);
    if (call->output->text.bytes >= OUTPUT_BYTES)
        scl_output_deliver(call->output);
}

int scl_host_printf(struct scl_worker *worker, const char *format, const void *arguments, uint64_t arguments_bytes)
{
    struct print call = {&scl_worker_state(worker)->output, format, arguments, arguments_bytes, false};
    scl_fibers_call_outside(worker, print, &call);
    return call.succeeded ? 0 : -1;
}
