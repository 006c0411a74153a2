/* Compiles a program again with debug information, from what its binary says that it was made from. So a program that
 * was linked, or loaded from an application's own cache, is as easy to debug as one built from source. */
#pragma once

#include "runtime/program/module.h"

/* How the folder starts in which debug information puts the files whose text has stayed behind. It exists nowhere. */
#define SCL_SOURCES_UNSEEN "<binary>"

/* Takes an executable that nothing else holds yet, and returns one with the same binary whose bitcode has debug
 * information. Each source that no file holds is saved where that points. If it cannot be done, says so on standard
 * error and returns the module as it was. */
struct scl_module *scl_sources_recompile(struct scl_module *module);

/* Adds to `out` the bitcode with debug information that serves where the text of `provenance`, which is one of the
 * module's, is not at hand. */
void scl_sources_write_lines(struct scl_record *out, const struct scl_module *module, struct scl_bytes provenance);
