/* The formats of OpenCL C's printf. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Writes one call's text to `out`, whatever the locale. The arguments are packed as builtins/abi.h says. Returns false,
 * having written the text up to that point, at a conversion that is invalid or has no fitting argument. */
bool scl_format_print(FILE *out, const char *format, const void *packed, size_t arguments_bytes);
