/* ZIP archives, whose members are only ever held in memory. */
#pragma once

#include "abi/record.h"

#include <jansson.h>

struct scl_archive {
    void *file;
    json_t *places; /* By name, each member's place in the next. */
    struct scl_member *members;
    uint64_t total_bytes; /* That they say they unpack to. Saturates. */
};

/* Returns NULL, or what is wrong with the file. Close the archive in either case. */
const char *scl_archive_open(struct scl_archive *archive, const char *path);
void scl_archive_close(struct scl_archive *archive);

/* Returns false if there is no such member. */
bool scl_archive_measure(const struct scl_archive *archive, const char *name, uint64_t *bytes);

/* Unpacks a member that has been measured. Returns NULL, or what is wrong with it. None can be read twice, so that the
 * work is bounded by `total_bytes`. */
const char *scl_archive_read(struct scl_archive *archive, const char *name, char *to);

/* An archive that is being written. Errors fail the command, and leave any older file of its name as it was. */
struct scl_archive_draft {
    const char *path;
    char *draft_path;
    void *file;
};

/* Only its owner can read the archive, or what is unpacked from it. */
struct scl_archive_draft scl_archive_begin(const char *path);
void scl_archive_add(struct scl_archive_draft *draft, const char *name, struct scl_bytes contents);
void scl_archive_commit(struct scl_archive_draft *draft);
void scl_archive_abandon(struct scl_archive_draft *draft);
