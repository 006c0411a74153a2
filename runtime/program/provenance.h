/* The provenance of one unit that was compiled: a record of enum scl_provenance_tag.
 *
 * It has the unit's text, or else a digest of that, under which the cache keeps the text on the machine that had it. */
#pragma once

#include "runtime/cache/cache.h"
#include "runtime/program/build_request.h"

/* Takes the first provenance off a binary's list. It is empty at the end. */
struct scl_bytes scl_provenance_take(struct scl_bytes *provenances);

bool scl_provenance_has_text(struct scl_bytes provenance);

/* These two take a provenance that has its text. The second puts it in the cache, if there is one. */
struct scl_cache_key scl_provenance_digest(struct scl_bytes provenance);
void scl_provenance_remember(struct scl_bytes provenance);

/* Returns the provenance with its text if that can be had, or else as it is. The caller frees the data of `storage`,
 * which starts empty. */
struct scl_bytes scl_provenance_recall(struct scl_bytes provenance, struct scl_record *storage);

/* Starts a request that compiles the text again. Returns NULL, or why the dialect refuses its options. The caller
 * finishes the request in either case. */
const char *scl_provenance_plan(struct scl_build_request *request, struct scl_bytes provenance, scl_dialect dialect,
                                cl_program_binary_type type);
