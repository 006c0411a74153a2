/* The lines that SOFTCL_LOG asks for. Thread-safe. */
#pragma once

#include <stdbool.h>

/* In the order of SOFTCL_LOG's values. */
enum scl_log_level { SCL_LOG_ALWAYS, SCL_LOG_ERROR, SCL_LOG_INFO, SCL_LOG_DEBUG };

bool scl_log_enabled(enum scl_log_level level);

/* Writes "softcl: ", the message and a newline to standard error, if the level is enabled. */
void scl_log(enum scl_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
