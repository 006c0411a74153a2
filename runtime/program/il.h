/* The little that the runtime reads of a SPIR-V module, so that only a build needs the compiler. */
#pragma once

#include "abi/record.h"

/* Returns NULL if the bytes are the header of a version that we take, and then whole instructions. Else says what is
 * wrong. They need no alignment, here and below. */
const char *scl_il_check(struct scl_bytes il);

/* The size of the specialisation constant with this SpecId in a checked module, or 0 if there is none. */
size_t scl_il_constant_bytes(struct scl_bytes il, uint32_t spec_id);
