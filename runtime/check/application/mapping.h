/* Finds the host's accesses to a region that no map allows. Requires the lock.
 *
 * The driver's own memory is protected outside its windows. Memory that the application has lent is sealed, and is
 * protected only where commands have written it, since the host may go on reading an input.
 */
#pragma once

#include "runtime/check/application/region.h"

void scl_mapping_watch_init(struct scl_region *region);

/* A window has been added, or is about to be removed by this call. */
void scl_mapping_watch_map(struct scl_region *region);
void scl_mapping_watch_unmap(struct scl_region *region, const struct scl_window *window, uint32_t call);

/* For a command that is about to run. Reports it, and returns false, if the application has freed the region. */
bool scl_mapping_watch_check_exists(const struct scl_region *region, uint32_t call);

/* A command has read the region, or written these ranges of it. */
void scl_mapping_watch_read(struct scl_region *region, uint32_t call);
void scl_mapping_watch_write(struct scl_region *region, const struct scl_ranges *ranges, uint32_t call);

/* A command that uses the region has ended. */
void scl_mapping_watch_resume(struct scl_region *region, uint32_t call);

/* A transfer is being enqueued with one end in the host's memory. Reports it if that is a buffer's, and not mapped. */
void scl_mapping_watch_check_pointer(struct scl_range range, bool is_target, uint32_t call);

/* Each reports a read of stale lent memory that has been noticed, and stops looking for one. */
void scl_mapping_watch_end(struct scl_region *region);
void scl_mapping_watch_end_all(void);

/* For a child process, which has inherited no breakpoint. */
void scl_mapping_watch_abandon_all(void);
