/* Finds the line of source that a report points at. */
#pragma once

#include "runtime/program/module.h"

/* Returns the line without its end, to be freed; or NULL. */
char *scl_source_line(const struct scl_module *module, const char *file, uint64_t number);
char *scl_source_line_on_disk(const char *file, uint64_t wanted);
