/* Moves a kernel whose lanes fight over the same words to code that runs one work-item at a time, if that is faster.
 *
 * When all the lanes of a gang retry an atomic update of one word, only one gets through on each trip. That shows only
 * at run time, so both forms are timed on the launch's own groups. They give the same results. Thread-safe.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct scl_variant;

/* Zeroed at first. Every field is only a hint, so any order of updates will do. */
struct scl_contention {
    _Atomic enum { SCL_CONTENTION_UNKNOWN, SCL_CONTENTION_TRYING, SCL_CONTENTION_NARROW, SCL_CONTENTION_WIDE } state;
    _Atomic(struct scl_variant *) narrow;
    _Atomic uint64_t spent_ns, item_count, conflict_count; /* In the present sample. */
    _Atomic uint64_t wide_item_ps;
    atomic_uint calm_samples;
};

/* Returns the narrow counterpart of `general` if that is to run now, else NULL. */
const struct scl_variant *scl_contention_choose(struct scl_variant *general);

/* Whether scl_contention_note still has a use for the time. */
bool scl_contention_is_open(const struct scl_variant *general);

/* Tells of some groups that `ran` has run. */
void scl_contention_note(struct scl_variant *general, const struct scl_variant *ran, uint64_t spent_ns,
                         uint64_t item_count, uint64_t conflict_count);
