/* The program binary: what applications store, so every later release must open it. docs/programs.md has the format.
 */
#pragma once

#include "abi/job.h"
#include "runtime/device/dialect.h"

/* The fields that say what a binary was made from. They stand in this order for each unit that was compiled. */
enum scl_provenance_tag {
    SCL_BINARY_SOURCE = 16,
    SCL_BINARY_OPTIONS = 17,
    SCL_BINARY_HEADER_NAME = 18,
    SCL_BINARY_HEADER_TEXT = 19,
    SCL_BINARY_IL = 20, /* In the place of SCL_BINARY_SOURCE. */
    SCL_BINARY_SPECIALIZATION = 21,

    /* In the place of all the above, where the text has stayed behind. */
    SCL_BINARY_DIGEST = 22,      /* struct scl_cache_key */
    SCL_BINARY_ACCEPTED_BY = 23, /* A number: a dialect in which the text compiles. It may repeat, as may the next. */
    SCL_BINARY_REFUSED_BY = 24,
    SCL_BINARY_LINES = 25, /* The unit's bitcode with debug information. */

    SCL_BINARY_STRICT_SOURCE = 26, /* After the options: the source as it was given, if joining has mended it. */
};

/* A binary's contents, which point into its bytes. */
struct scl_binary {
    cl_program_binary_type type;
    uint32_t flags; /* enum scl_program_flag */
    struct scl_bytes bitcode;
    struct scl_bytes provenances; /* A record of enum scl_provenance_tag. */
    scl_dialect dialect;          /* In which it was last built. */
};

/* `out` starts empty, and has failed afterwards if memory ran out. */
void scl_binary_write(struct scl_record *out, const struct scl_binary *contents);

/* Returns NULL, or why the bytes are not a binary that this release can use. They need no alignment. */
const char *scl_binary_read(struct scl_bytes bytes, struct scl_binary *contents);
