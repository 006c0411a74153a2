/* Reads a stored capture, which may be damaged or hostile. It opens no path but the capture's own. */
#pragma once

#include "abi/kernel.h"
#include "abi/record.h"
#include "tools/capture/format.h"

#include <jansson.h>

/* A NUL follows the bytes of each text and value below. No string is NULL. */
struct scl_capture_unit {
    struct scl_bytes code;
    bool is_il;
    const char *options;
    const char **include_folders;
    struct scl_capture_header {
        const char *name;
        struct scl_bytes text;
    } *headers;
    struct scl_capture_constant {
        uint32_t id;
        struct scl_bytes value;
    } *constants;
    size_t include_folder_count, header_count, constant_count;
};

/* Its bytes lie within its parent's. */
struct scl_capture_block {
    struct scl_captured_block facts;
    const char *name, *type;
    size_t root; /* The block that owns the bytes. */
    uint64_t root_offset;
    char *before; /* NULL unless it has contents. */
    char *after;  /* NULL if they did not change. */
    char *unset;  /* Or NULL. */
};

struct scl_capture_argument {
    struct scl_captured_argument facts; /* The block of a memory argument is a buffer or an image. */
    const char *name;
    struct scl_bytes value;
};

struct scl_capture {
    json_t *manifest;
    const char *kernel;
    bool is_finished, had_one_thread, flushes_denormals;
    json_t *settings;        /* NULL, or an object of strings. */
    struct scl_launch range; /* Without counts of groups. Its local size may be zeros. */
    uint64_t default_queue_bytes;
    struct scl_bytes binary; /* If there are no units. */
    struct scl_capture_unit *units;
    struct scl_capture_argument *arguments;
    struct scl_capture_block *blocks;
    struct scl_captured_mapping *mappings; /* Of buffers, images and SVM. */
    size_t unit_count, argument_count, block_count, mapping_count;
    struct scl_piece *pieces; /* All that was allocated. */
    char fault[400];          /* Why it cannot be read. */
};

/* Returns false, with `fault` set, if the file is not a sound capture or would unpack to over `most_bytes`. Finish the
 * capture in either case. */
bool scl_reader_read(struct scl_capture *capture, const char *path, uint64_t most_bytes);
void scl_reader_finish(struct scl_capture *capture);
