/* All the detectors, as the rest of the checker calls them. */
#pragma once

#include "runtime/check/detector.h"

/* Constant once scl_checker_kinds has returned. */
extern struct scl_detectors {
    struct scl_detector of[SCL_BUG_COUNT]; /* Zeros for one that is off. */
    unsigned permitters, observers;        /* The kinds that have the hooks `permit` and `observe`. */
    /* Each hook of those that are on, moved up to the first free row, so that an event costs nothing for the rest. */
    struct scl_detector packed[SCL_BUG_COUNT + 1];
} scl_detectors;

void scl_detectors_init(unsigned kinds);

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the variable.
#define SCL_EACH_DETECTOR(detector, hook)                                                                              \
    for (const struct scl_detector *detector = scl_detectors.packed; (detector)->hook; (detector)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Shows an access to those that watch it. Returns whether it may be made. */
static inline bool scl_detectors_check(const struct scl_access *access)
{
    unsigned watchers = access->object->watchers[access->flags & SCL_SITE_OPERATION];
    for (unsigned rest = watchers & scl_detectors.permitters; rest; rest &= rest - 1)
        if (!scl_detectors.of[__builtin_ctz(rest)].permit(access))
            return false;
    for (unsigned rest = watchers & scl_detectors.observers; rest; rest &= rest - 1)
        scl_detectors.of[__builtin_ctz(rest)].observe(access);
    return true;
}
