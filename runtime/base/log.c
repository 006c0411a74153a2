/* Writes the log. */
#include "runtime/base/log.h"

#include "runtime/base/settings.h"
#include "runtime/base/stream.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool scl_log_enabled(enum scl_log_setting level)
{
    /* The settings log their own complaints while they are being read. */
    return level == SCL_LOG_ALWAYS || level <= scl_settings()->log;
}

void scl_log(enum scl_log_setting level, const char *format, ...)
{
    if (!scl_log_enabled(level))
        return;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    char *line;
    length = asprintf(&line, "softcl: %s\n", message);
    if (length >= 0) {
        scl_stream_write(stderr, line, (size_t)length);
        free(line);
    }
    free(message);
}
