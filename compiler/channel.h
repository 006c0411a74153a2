/* How a job and its result travel between the driver and a child compiler: over a socket, as a size and then bytes. */
#pragma once

#include "compiler/record.h"

#include <errno.h>
#include <sys/socket.h>

#define SCL_CHANNEL_PROGRAM "softcl-compiler"

static inline bool scl_channel_move(int socket, bool sends, char *data, size_t size)
{
    while (size > 0) {
        ssize_t moved = sends ? send(socket, data, size, MSG_NOSIGNAL) : recv(socket, data, size, 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        data += moved;
        size -= (size_t)moved;
    }
    return true;
}

static inline bool scl_channel_send(int socket, struct scl_bytes bytes)
{
    return scl_channel_move(socket, true, (char *)&bytes.size, sizeof bytes.size) &&
           scl_channel_move(socket, true, (char *)bytes.data, bytes.size);
}

/* `record` starts empty, and is empty again after a failure. */
static inline bool scl_channel_receive(int socket, struct scl_record *record)
{
    size_t size;
    char *data = scl_channel_move(socket, false, (char *)&size, sizeof size) ? scl_record_extend(record, size) : NULL;
    if (data && scl_channel_move(socket, false, data, size))
        return true;
    record->size = 0;
    return false;
}
