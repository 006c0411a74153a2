/* The lines that SOFTCL_LOG asks for. Thread-safe. */
#pragma once

#include "runtime/base/settings.h"

/* A level is one of the words of SOFTCL_LOG, or SCL_LOG_ALWAYS. */
bool scl_log_enabled(enum scl_log_setting level);

/* Writes "softcl: ", the message and a newline to standard error, if the level is enabled. */
void scl_log(enum scl_log_setting level, const char *format, ...) __attribute__((format(printf, 2, 3)));
