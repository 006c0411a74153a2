/* The compiler's library, which lies beside the driver's and is loaded for the first job. Thread-safe. */
#pragma once

#include "compiler/compiler.h"

/* Differs between builds of the driver and its compiler. Does not load the compiler. */
uint64_t scl_compiler_identity(void);

/* Runs a job on a stack of the size that it needs. `result` starts empty, and has failed afterwards if memory ran out.
 * Returns false if the result must not be kept under scl_compiler_identity(). */
bool scl_compiler_call(struct scl_bytes job, struct scl_record *result);

/* The path of a file in the folder of the driver's libraries, to be freed, or NULL. */
char *scl_compiler_sibling(const char *name);
