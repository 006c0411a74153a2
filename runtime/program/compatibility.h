/* Judges a binary that was made under another profile as its source would be judged.
 *
 * No rule of any profile is repeated here: the compiler is asked. Where the text is at hand, that happens when the
 * binary is built. For where it will not be, it happens when the binary is written, and the verdicts are stored. */
#pragma once

#include "runtime/program/build_request.h"

/* Adds to `out` which dialects accept and which refuse an origin that has its text, and that has been compiled as
 * `type` under the present profile. */
void scl_verdict_write(struct scl_record *out, struct scl_bytes origin, cl_program_binary_type type);

/* Judges the inputs of a link under the present profile. If all their texts are at hand, the recipe gets what those
 * compile to now. Returns as scl_recipe_make does, and sets `*log` on failure only. */
cl_int scl_verdict_judge(struct scl_recipe *link, char **log);
