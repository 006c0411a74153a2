/* The back half of the compiler: from a program's portable IR to the native code of one kernel. */
#pragma once

#include "compiler/lower/lowering.h"

/* Returns a position-independent ELF object, as abi/kernel.h describes it, or NULL with the reason in the log.
 * It also returns NULL if the memo has the job's whole result.
 *
 * Requires: unit->module is the linked program, and may have been read lazily. It is consumed.
 */
LLVMMemoryBufferRef scl_generate(struct scl_unit *unit, const struct scl_generation *generation);
