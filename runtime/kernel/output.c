/* What kernels have printed on one thread, on its way to standard output. */
#include "runtime/kernel/output.h"

#include "runtime/kernel/fibers.h"
#include "runtime/kernel/format.h"
#include "runtime/kernel/worker_state.h"

#include <stdlib.h>

enum { OUTPUT_BYTES = 64 << 10 }; /* Output is delivered when this much has gathered. */

/* Through the application's own stream, so that its output and the kernels' keep their order. */
void scl_output_deliver(struct scl_output *output)
{
    if (output->bytes == 0)
        return;
    fwrite(output->text, 1, output->bytes, stdout);
    fflush(stdout);
    fseek(output->stream, 0, SEEK_SET);
    output->bytes = 0;
}

void scl_output_finish(struct scl_output *output)
{
    if (output->stream)
        fclose(output->stream);
    free(output->text);
}

struct print {
    struct scl_worker_state *state;
    const char *format;
    const void *arguments;
    size_t arguments_bytes;
    bool succeeded;
};

static void print(void *argument)
{
    struct print *call = argument;
    struct scl_worker_state *state = call->state;
    if (!state->output.stream)
        state->output.stream = open_memstream(&state->output.text, &state->output.bytes);
    if (!state->output.stream)
        return;
    call->succeeded = scl_format_print(state->output.stream, call->format, call->arguments, call->arguments_bytes);
    call->succeeded &= fflush(state->output.stream) == 0;
    if (state->output.bytes >= OUTPUT_BYTES)
        scl_output_deliver(&state->output);
}

int scl_host_printf(struct scl_worker *worker, const char *format, const void *arguments, uint64_t arguments_bytes)
{
    struct print call = {scl_worker_state(worker), format, arguments, arguments_bytes, false};
    scl_fibers_call_outside(worker, print, &call);
    return call.succeeded ? 0 : -1;
}
