/* Chooses the code for each piece of a running launch, and times the pieces that a decision needs.
 *
 * Groups are independent, so a launch can change its code between any two. Until a kernel's code is settled, one thread
 * at a time is the launch's pilot, for a review or for a bout. Only it writes, and the others follow its choice.
 */
#pragma once

#include "runtime/code/tiers.h"

struct scl_steering {
    struct scl_variant *baseline;
    struct scl_launch_facts facts;     /* Unless the kernel's mode does not specialise. */
    struct scl_tournament *tournament; /* Or NULL. During a steered run, only the pilot uses it. */

    /* NULL between runs. */
    const struct scl_variant *code; /* What the run starts with. */
    struct scl_helm *helm;          /* NULL if it keeps that, and is not steered. */
    uint64_t turn_start_ns;         /* 0 unless the whole run is a turn in a match. */
};

/* Some consecutive groups, which one thread runs with the same code. */
struct scl_piece {
    const struct scl_variant *variant;
    uint64_t group_count;
    uint64_t start_ns, start_thread_ns; /* The first is 0 unless the thread is the pilot. */
};

/* Gets code under way for a new launch, once the first two fields are set. Returns whether any is ready. */
bool scl_steering_expect(struct scl_steering *steering);

/* Makes the code for a run ready, or fails as scl_variant_make_ready. `cost_ns` is as in struct scl_command. */
cl_int scl_steering_start(struct scl_steering *steering, cl_context context, uint64_t cost_ns, unsigned thread_count);

/* These go around each piece of a steered run, on any number of threads. A thread that may end before the run has no
 * groups left must not become the pilot. The piece's count may be lowered in between. */
struct scl_piece scl_steering_begin_piece(struct scl_steering *steering, uint64_t most_groups, bool may_pilot);
void scl_steering_end_piece(struct scl_steering *steering, const struct scl_piece *piece);

/* Ends any run. `cost_ns` is its time, summed over the threads, or SCL_COST_UNKNOWN unless it has succeeded. */
void scl_steering_finish(struct scl_steering *steering, uint64_t cost_ns);
