/* Maps a compiled object so that it can run. It is ours so that a hit in the cache never loads LLVM. */
#pragma once

#include "abi/checks.h"
#include "abi/job.h"
#include "runtime/base/opencl.h"
#include "runtime/loader/constants.h"

struct scl_loaded {
    scl_entry *entry;
    const struct scl_code *code;
    const struct scl_check_tables *checks; /* NULL unless the code is checked. */
    const struct scl_span *variables;      /* Those that an initialiser defines. */
    size_t variable_count;
    char *mapping;
    size_t mapping_bytes, code_bytes;        /* The second counts the pages at its start that cannot be written. */
    struct scl_sampled_code *sampled;        /* Owned. NULL unless `softcl profile` has a sheet for it. */
    struct scl_debugger_entry *for_debugger; /* NULL unless gdb has been told. */
};

/* `object` is aligned to 8 bytes, and is not needed afterwards. `initialiser` has the variables that it imports, or is
 * NULL. `constants` may come to point into the object, which must then stay loaded. Returns CL_SUCCESS,
 * CL_OUT_OF_HOST_MEMORY, or CL_BUILD_PROGRAM_FAILURE with a line of text added to `log`. A failure leaves `loaded` as
 * zeros. Thread-safe. */
cl_int scl_loader_load(struct scl_loaded *loaded, struct scl_bytes object, const struct scl_loaded *initialiser,
                       struct scl_constants *constants, struct scl_record *log);

/* Returns NULL, or a line for the build log if this process may not make any memory executable. */
const char *scl_loader_obstacle(void);

/* Accepts zeros, and leaves them. */
void scl_loader_unload(struct scl_loaded *loaded);
