/* Takes what kernels print to standard output.
 *
 * The text goes to the descriptor of `stdout`, after a flush. The stream itself would refuse it once it is wide, become
 * narrow for good if it is neither yet, and drop it if the descriptor is interrupted or full. */
#include "runtime/kernel/output.h"

#include "runtime/kernel/fibers.h"
#include "runtime/kernel/worker_state.h"
#include "runtime/process/clock.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

enum {
    OUTPUT_BYTES = 64 << 10, /* Output is delivered when this much has gathered. */
    /* A thread that keeps `stdout` locked for this long may be waiting for the kernel. */
    PATIENCE_NS = 250 * 1000 * 1000,
    SHORT_PATIENCE_NS = 2 * 1000 * 1000,
    RETRY_US = 50,
};

static pthread_mutex_t delivery_lock = PTHREAD_MUTEX_INITIALIZER; /* Keeps each delivery in one piece. */
static bool was_locked;                                           /* At the last delivery. Guarded by that lock. */

static void reset(void)
{
    delivery_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void init(void)
{
    pthread_atfork(NULL, NULL, reset);
}

static void wait_for_room(int descriptor)
{
    while (poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1) < 0 && errno == EINTR) {
    }
}

/* A pipe that nobody reads fails the write, and does not end the application. */
static bool write_all(int descriptor, const char *text, size_t bytes)
{
    sigset_t broken_pipe, usual;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
    for (const char *end = text + bytes; text < end; bytes = (size_t)(end - text)) {
        ssize_t written = write(descriptor, text, bytes);
        if (written >= 0)
            text += written;
        else if (errno == EAGAIN || errno == EINTR)
            wait_for_room(descriptor);
        else
            break;
    }
    if (bytes && errno == EPIPE)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return bytes == 0;
}

/* Requires the stream's lock. fflush would drop what a pipe or a terminal does not take at once. */
static void flush_host(FILE *stream, int descriptor)
{
    size_t bytes = __fpending(stream);
    if (bytes && fwide(stream, 0) < 0 && lseek(descriptor, 0, SEEK_CUR) < 0) {
        if (write_all(descriptor, stream->_IO_write_base, bytes))
            __fpurge(stream);
        return;
    }
    if (bytes)
        wait_for_room(descriptor);
    fflush(stream);
}

static bool lock_in_time(FILE *stream)
{
    uint64_t deadline_ns = scl_clock_now_ns() + (was_locked ? SHORT_PATIENCE_NS : PATIENCE_NS);
    while ((was_locked = ftrylockfile(stream) != 0) && scl_clock_now_ns() < deadline_ns)
        usleep(RETRY_US);
    return !was_locked;
}

static void write_to_descriptor(FILE *stream, int descriptor, const struct scl_printed *text)
{
    pthread_mutex_lock(&delivery_lock);
    bool has_stream = lock_in_time(stream);
    if (has_stream)
        flush_host(stream, descriptor);
    write_all(descriptor, text->data, text->bytes);
    if (has_stream)
        funlockfile(stream);
    pthread_mutex_unlock(&delivery_lock);
}

/* The application has made `stdout` a stream of its own, such as one in memory. Those are born with an orientation. */
static void write_to_stream(FILE *stream, const struct scl_printed *text)
{
    if (fwide(stream, 0) > 0)
        fwprintf(stream, L"%.*s", (int)text->bytes, text->data);
    else
        fwrite(text->data, 1, text->bytes, stream);
    fflush(stream);
}

void scl_output_deliver(struct scl_output *output)
{
    if (output->text.bytes == 0)
        return;
    int usual_error = errno;
    FILE *stream = stdout;
    int descriptor = fileno(stream);
    if (descriptor >= 0)
        write_to_descriptor(stream, descriptor, &output->text);
    else
        write_to_stream(stream, &output->text);
    output->text.bytes = 0;
    errno = usual_error;
}

void scl_output_finish(struct scl_output *output)
{
    free(output->text.data);
}

void scl_output_expect(void)
{
    FILE *stream = stdout;
    if (ftrylockfile(stream) != 0)
        return;
    if (__fpending(stream) && fileno(stream) >= 0)
        flush_host(stream, fileno(stream));
    funlockfile(stream);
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
