/* A release is *published* with what it passes on: its work-item's accesses so far, and those that barriers have
 * ordered before it. Thread-safe. */
#pragma once

#include "runtime/check/kinds/race/knowledge.h"
#include "runtime/check/kinds/race/race.h"

/* Local and global. Images count as global memory. */
enum { SCL_RACE_MEMORIES = SCL_IN_GLOBAL + 1 };

/* `memories` has a bit for each that it orders. Returns its name, which tells its group. */
struct scl_releases scl_publications_add(struct scl_item_state *item, uint32_t key, unsigned memories,
                                         enum scl_reach reach);

/* Whether one of the known releases passes on the access that has the stamp `earlier`. */
bool scl_publications_cover(const struct scl_stamped_access *access, uint64_t earlier, unsigned memory,
                            const struct scl_knowledge *known);

void scl_publications_finish(struct scl_launch_state *launch);
