/* Tells which bytes the host has written, where nothing can watch it write: they no longer hold a pattern that depends
 * on their address. */
#pragma once

#include "runtime/check/ranges.h"

/* Covers the aligned words of four bytes in the range. */
void scl_poison_write(char *start, size_t bytes);

/* Adds the bytes that are sure not to have been written since. A byte that the host writes may equal the pattern by
 * chance, so short gaps count as written, and so does everything if single bytes were written here and there. */
void scl_poison_find(const char *start, size_t bytes, struct scl_ranges *unwritten);
