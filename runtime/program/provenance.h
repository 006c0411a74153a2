/* The origin of one unit that was compiled: a record of enum scl_binary_origin_tag.
 *
 * It has the unit's text, or else a digest of that, under which the cache keeps the text on the machine that had it. */
#pragma once

#include "runtime/cache/cache.h"
#include "runtime/program/build_request.h"

/* Takes the first origin off a binary's list. It is empty at the end. */
struct scl_bytes scl_origin_take(struct scl_bytes *origins);

bool scl_origin_has_text(struct scl_bytes origin);

/* These two take an origin that has its text. The second puts it in the cache, if there is one. */
struct scl_cache_key scl_origin_digest(struct scl_bytes origin);
void scl_origin_remember(struct scl_bytes origin);

/* Returns the origin with its text if that can be had, or else as it is. The caller frees the data of `storage`, which
 * starts empty. */
struct scl_bytes scl_origin_recall(struct scl_bytes origin, struct scl_record *storage);

/* Starts a recipe that compiles the text again. Returns NULL, or why the dialect refuses its options. The caller
 * finishes the recipe in either case. */
const char *scl_origin_plan(struct scl_recipe *recipe, struct scl_bytes origin, scl_dialect dialect,
                            cl_program_binary_type type);
