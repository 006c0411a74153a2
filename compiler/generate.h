/* The back half of the compiler: from a program's portable IR to the native code of one kernel. */
#pragma once

#include "compiler/compiler.h"
#include "compiler/unit.h"
#include "compiler/variant.h"

struct scl_generation {
    const char *kernel;
    const struct scl_variant *variant;
    const struct scl_cpu *cpu;
    enum scl_tag form; /* SCL_TAG_IR or SCL_TAG_ASSEMBLY for that text in place of the object. */
    FILE *remarks;     /* Receives a line for each per-lane escape, and for each reason to stay narrow. */
    FILE *dump;        /* If not NULL, the module is written here after each step, with the step's time. */
    bool verifies;     /* Invalid IR after any step is an error. */
};

/* Returns a position-independent ELF object, as builtins/abi.h describes it, or NULL with the reason in the log.
 *
 * Requires: unit->module is the linked program, and may have been read lazily. It is consumed.
 */
LLVMMemoryBufferRef scl_generate(struct scl_unit *unit, const struct scl_generation *generation);
