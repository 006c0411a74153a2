/* Gives a variant that has just been loaded its sheet in the folder of `softcl profile`. */
#pragma once

#include "runtime/code/variant.h"

/* Sets `loaded.sampled`, unless the compiler's result has no lines, or the sheet cannot be written. */
void scl_sheet_create(struct scl_variant *variant, struct scl_bytes result);
