/* What the checker knows of a memory object between launches: which bytes were never written, and which are mapped.
 *
 * Only an object that owns its bytes has a shadow, and only while the checker is on. Each function takes any object.
 * Thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/memory/mapping.h"

/* Returns false without memory. */
bool scl_shadow_attach(cl_mem memory, bool is_written);
void scl_shadow_detach(cl_mem memory);

/* From the address of a byte to that of its shadow, which kernels may then change; or 0 if there is none. */
uint64_t scl_shadow_open(cl_mem memory);

/* An address below which all of the object is set. Its time is spread over what has been written. */
uint64_t scl_shadow_end_of_set(cl_mem memory);

/* A command has written a box: with a copy of `from`, unless that has no memory object. */
void scl_shadow_write(struct scl_place to, struct scl_place from, struct scl_extent extent);
void scl_shadow_write_all(cl_mem memory);

/* Says which bits of an object that owns its bytes are unset. */
void scl_shadow_restore(cl_mem memory, const void *bits);

/* Makes a map or an unmap take effect here when it completes. Takes the command, which may be NULL, and returns it or
 * another; NULL without memory. */
struct scl_command *scl_shadow_follow_mapping(struct scl_command *command, const struct scl_mapping *mapping,
                                              bool begins);

/* Copies up to `most` of the mappings that are in effect, and returns how many. */
size_t scl_shadow_list_mappings(cl_mem memory, struct scl_mapping *mappings, size_t most);

/* The object that the address lies in or just past, held; or NULL. */
cl_mem scl_shadow_hold_at(uint64_t address);

extern const struct scl_fork_handlers scl_shadow_fork_handlers;
