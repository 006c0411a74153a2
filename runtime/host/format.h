/* The formats of OpenCL C's printf. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Text that grows. It starts as zeros, and its owner frees `data`. */
struct scl_printed {
    char *data;
    size_t bytes, capacity_bytes;
};

/* Appends one call's text, whatever the state of the process. The arguments are packed as abi/kernel.h says.
 *
 * An argument that does not fit its conversion is printed as its own type. A conversion that is invalid or has no
 * argument is printed as it stands. Either makes this return false, as does a lack of memory. */
bool scl_format_print(struct scl_printed *out, const char *format, const void *packed, size_t arguments_bytes);
