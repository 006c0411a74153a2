/* What the host and a kernel's *screen* share.
 *
 * A screen is a checked variant that runs on the vector engine. It reports nothing: it either proves that a launch has
 * no bug, or *gives up*. The host then undoes its writes, and runs the launch again with the calls of abi/checks.h. So
 * a screen may give up on anything that is rare or hard, but never passes what those calls would report.
 *
 * Objects are numbered as in struct scl_check_tables.
 */
#pragma once

#include "abi/kernel.h"
#include "abi/variant.h"

/* What a pointer argument may reach, from where it points. */
struct scl_screen_extent {
    uint64_t bytes;
    /* The host must hear of each texel that a sampler reads; or with SCL_VARIANT_ONLY_BOUNDS, of each write. */
    uint64_t is_followed;
};

/* One thread's state. The runtime embeds it in a larger struct. */
struct scl_screen {
    const struct scl_screen_extent *extents; /* One for each object. */
    uint64_t lane_words[SCL_MAX_LANES];      /* An argument of the next call, for each lane. */
};

/* An access is one word: its kind, its object, and its size in bytes. */
enum scl_screen_operation { SCL_SCREEN_READ, SCL_SCREEN_WRITE, SCL_SCREEN_ATOMIC };
enum { SCL_SCREEN_OBJECT_SHIFT = 2, SCL_SCREEN_BYTES_SHIFT = 32 };

/* As a stride, it says that each lane's value is in `lane_words`. */
#define SCL_STRIDE_NONE INT64_MIN

/* Each of these two serves the lanes that have a bit in `mask`. Lane k is the work-item whose local id is first_id + k,
 * and its value is first + k * stride. Either may give up.
 *
 * The first comes before an access, and the value is its offset in the object. */
void scl_host_screen_touch(struct scl_worker *worker, uint64_t access, uint64_t first, int64_t stride,
                           uint64_t first_id, uint64_t mask);

/* The second comes before a barrier or a collective. All must agree on the value. `barrier` has its site, and below
 * that a byte of fence flags. */
void scl_host_screen_arrive(struct scl_worker *worker, uint64_t barrier, uint64_t first, int64_t stride,
                            uint64_t first_id, uint64_t mask);

_Noreturn void scl_host_screen_give_up(void);
