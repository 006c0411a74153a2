/* Judges a binary that was made under another profile as its source would be judged.
 *
 * No rule of any profile is repeated here: the compiler is asked. Where the text is at hand, that happens when the
 * binary is built. For where it will not be, it happens when the binary is written, and the outcomes are stored. */
#pragma once

#include "runtime/program/build_request.h"

/* Adds to `out` which dialects accept and which refuse a provenance that has its text, and that has been compiled as
 * `type` under the present profile. */
void scl_compatibility_write(struct scl_record *out, struct scl_bytes provenance, cl_program_binary_type type);

/* Judges the inputs of a link under the present profile. If all their texts are at hand, the request gets what those
 * compile to now. Returns as scl_build_request_make does, and sets `*log` on failure only. */
cl_int scl_compatibility_check(struct scl_build_request *link, char **log);
