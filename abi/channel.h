/* What the driver and a child compiler say to each other, over a socket that is the child's standard input.
 *
 * The child greets. Then each job is a request and the job's bytes, and gets a reply and the result's bytes. The child
 * ends when the socket is closed.
 *
 * The driver's end lies in a table of descriptors of its own. Tools that stand in for the C library's functions would
 * mistake its number for one of the application's, so these make the system calls themselves.
 */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SCL_CHANNEL_PROGRAM "softcl-compiler"

/* Linkers put a library's build id this near its start, where a loaded library is still the same as its file. */
#define SCL_IDENTIFYING_BYTES 1024

struct scl_channel_greeting {
    bool is_ready;
    char text[SCL_IDENTIFYING_BYTES]; /* The start of the compiler's library, or else why that cannot be loaded. */
};

/* A descriptor of the working folder comes with it, unless that cannot be entered. */
struct scl_channel_request {
    uint64_t job_bytes;
    char time_zone[120]; /* "TZ=...", or empty. */
};

/* After any but the first, the child ends. Only the first two come with a result. */
enum scl_channel_outcome {
    SCL_CHANNEL_DONE,
    SCL_CHANNEL_SPENT,       /* The child has grown large, or has abandoned the job. */
    SCL_CHANNEL_PAST_MEMORY, /* The job passed its own limit. */
    SCL_CHANNEL_SHORTAGE,    /* It ran out of memory before that. */
    SCL_CHANNEL_SIGNAL,
};

struct scl_channel_reply {
    uint64_t result_bytes;
    uint32_t outcome; /* An enum scl_channel_outcome. */
    int32_t signal;
};

/* Sends or receives exactly `size` bytes. `descriptor` is NULL, or one that travels with them: -1 for none. Safe in a
 * signal's handler. */
static inline bool scl_channel_move(int socket, bool sends, void *data, size_t size, int *descriptor)
{
    union {
        struct cmsghdr head;
        char room[CMSG_SPACE(sizeof(int))];
    } control = {.room = {0}};
    bool carries = descriptor && (!sends || *descriptor >= 0);
    if (carries && sends) {
        control.head = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.head), descriptor, sizeof(int));
    }
    for (struct iovec rest = {data, size}; rest.iov_len > 0;) {
        struct msghdr message = {.msg_iov = &rest,
                                 .msg_iovlen = 1,
                                 .msg_control = carries ? &control : NULL,
                                 .msg_controllen = carries ? sizeof control : 0};
        long moved = syscall(sends ? SYS_sendmsg : SYS_recvmsg, socket, &message, sends ? MSG_NOSIGNAL : 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        if (carries && !sends)
            memcpy(descriptor, message.msg_controllen ? (void *)CMSG_DATA(&control.head) : &(int){-1}, sizeof(int));
        carries = false;
        rest = (struct iovec){(char *)rest.iov_base + moved, rest.iov_len - (size_t)moved};
    }
    return true;
}

static inline bool scl_channel_send(int socket, const void *data, size_t size)
{
    return scl_channel_move(socket, true, (void *)data, size, NULL);
}

static inline bool scl_channel_receive(int socket, void *data, size_t size)
{
    return scl_channel_move(socket, false, data, size, NULL);
}
