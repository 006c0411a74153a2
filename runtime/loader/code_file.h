/* Puts loaded code in an ELF file of its own, with its name and its lines, so that perf can annotate it. */
#pragma once

#include "runtime/loader/loader.h"

/* Writes the file in the user's temporary folder, and maps it over the code, which no thread has run yet. `result` is
 * the compiler's. Does nothing if that has no lines, or if there is any trouble. */
void scl_code_file_map(const struct scl_loaded *loaded, const char *name, struct scl_bytes result);
