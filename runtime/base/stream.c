/* Writes to the application's standard streams.
 *
 * The text goes to a stream's descriptor, after a flush. The stream itself would refuse it once it is wide, become
 * narrow for good if it is neither yet, and drop it if the descriptor is interrupted or full. */
#include "runtime/base/stream.h"

#include "runtime/base/clock.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio_ext.h>
#include <unistd.h>
#include <wchar.h>

enum {
    /* A thread that keeps a stream locked for this long may be waiting for the thread that writes. */
    PATIENCE_NS = 250 * 1000 * 1000,
    SHORT_PATIENCE_NS = 2 * 1000 * 1000,
    RETRY_US = 50,
};

static struct channel {
    pthread_mutex_t lock; /* Keeps each text in one piece. */
    bool was_locked;      /* The stream was, at the last write. Guarded by `lock`. */
} output, errors;

__attribute__((constructor)) static void reset(void)
{
    output = errors = (struct channel){.lock = PTHREAD_MUTEX_INITIALIZER};
}

const struct scl_fork_handlers scl_stream_fork_handlers = {.in_child = reset};

static void wait_until_writable(int descriptor)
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
            wait_until_writable(descriptor);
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
        wait_until_writable(descriptor);
    fflush(stream);
}

static bool lock_in_time(struct channel *channel, FILE *stream)
{
    uint64_t deadline_ns = scl_clock_now_ns() + (channel->was_locked ? SHORT_PATIENCE_NS : PATIENCE_NS);
    while ((channel->was_locked = ftrylockfile(stream) != 0) && scl_clock_now_ns() < deadline_ns)
        usleep(RETRY_US);
    return !channel->was_locked;
}

static void write_to_descriptor(struct channel *channel, FILE *stream, int descriptor, const char *text, size_t bytes)
{
    pthread_mutex_lock(&channel->lock);
    bool has_stream = lock_in_time(channel, stream);
    if (has_stream)
        flush_host(stream, descriptor);
    write_all(descriptor, text, bytes);
    if (has_stream)
        funlockfile(stream);
    pthread_mutex_unlock(&channel->lock);
}

/* The application has put in a stream of its own, such as one in memory. Those are born with an orientation. */
static void write_to_stream(FILE *stream, const char *text, size_t bytes)
{
    if (fwide(stream, 0) > 0)
        fwprintf(stream, L"%.*s", (int)bytes, text);
    else
        fwrite(text, 1, bytes, stream);
    fflush(stream);
}

void scl_stream_write(FILE *stream, const char *text, size_t bytes)
{
    int application_errno = errno, descriptor = fileno(stream);
    if (descriptor >= 0)
        write_to_descriptor(stream == stdout ? &output : &errors, stream, descriptor, text, bytes);
    else
        write_to_stream(stream, text, bytes);
    errno = application_errno;
}

void scl_stream_flush(FILE *stream)
{
    if (ftrylockfile(stream) != 0)
        return;
    if (__fpending(stream) && fileno(stream) >= 0)
        flush_host(stream, fileno(stream));
    funlockfile(stream);
}
