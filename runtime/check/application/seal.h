/* Tells whether the application has changed or freed some of its memory, by a checksum. The system reads the memory, so
 * nothing faults if that has gone or is protected. Requires the lock. */
#pragma once

#include "runtime/check/ranges.h"

struct scl_seal {
    struct scl_rectangle rectangle;
    struct scl_extent extent;
    struct scl_range hole; /* Left out. Only for a box of one row. */
    bool is_set;
    uint64_t checksum;
    uint64_t block_bytes; /* Of the block from malloc that it seems to be, or 0. */
};

enum scl_seal_state { SCL_SEAL_WHOLE, SCL_SEAL_CHANGED, SCL_SEAL_FREED };

/* Takes one whose first three fields are set. It stays unset if the memory cannot be read. */
void scl_seal_set(struct scl_seal *seal);

/* Checks the seal, if it is set, and unsets it. */
enum scl_seal_state scl_seal_open(struct scl_seal *seal);

/* Whether part of the box is no longer in the address space. */
bool scl_seal_is_unmapped(const struct scl_seal *seal);

/* The same, or whether it shows that it has been freed since the seal was first set. */
bool scl_seal_is_freed(const struct scl_seal *seal);
