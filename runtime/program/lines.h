/* Finds the line of source that a report points at. */
#pragma once

#include "runtime/program/module.h"

/* Returns the line without its end, to be freed; or NULL. Without a module, it looks only on disk. */
char *scl_lines_read(const struct scl_module *module, const char *file, uint64_t number);

/* Likewise all of the file, with each line in its place. */
char *scl_lines_read_file(const struct scl_module *module, const char *file);
