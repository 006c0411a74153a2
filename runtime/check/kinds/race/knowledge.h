/* The releases that something is known to follow: a vector clock of bounded size.
 *
 * Releases are numbered through the launch. Each has a *key*, which is a hash of its atomic object. A fence
 * has that of its work-item, as has a store that must not stand for earlier ones. Where entries do not fit, two are
 * replaced by one that covers both and more. That can hide a race, but never make one up.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SCL_KNOWLEDGE_ENTRIES = 8, SCL_KNOWLEDGE_ANY = 0 };

/* The releases up to a number that have this key, and this group's number plus 1. Either may be SCL_KNOWLEDGE_ANY. */
struct scl_releases {
    uint32_t key, group, number;
};

/* Starts empty if `count` is 0. */
struct scl_knowledge {
    unsigned count;
    struct scl_releases entries[SCL_KNOWLEDGE_ENTRIES];
};

bool scl_knowledge_covers(const struct scl_knowledge *known, struct scl_releases releases);
void scl_knowledge_add(struct scl_knowledge *known, struct scl_releases releases);
void scl_knowledge_join(struct scl_knowledge *known, const struct scl_knowledge *more);

/* The highest number that it may cover among a group's releases, or 0. */
uint32_t scl_knowledge_newest(const struct scl_knowledge *known, uint32_t group);
