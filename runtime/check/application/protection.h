/* Protects pages that a correct program leaves alone, and catches the host's accesses to them.
 *
 * The handler of the fault only lifts the protection, so that the access is made, and keeps an *incident*. Its
 * thread may be inside malloc, so another reports that. The handler waits a while for it, as the process may be about
 * to abort. Thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/check/calls.h"
#include "runtime/check/ranges.h"

struct scl_incident {
    void *owner;
    uint64_t address;
    bool writes;
    size_t frame_count;
    void *stack[SCL_STACK_MOST_FRAMES];
};

/* The whole pages within a range, and those that it touches. */
struct scl_range scl_protection_pages_within(struct scl_range range);
struct scl_range scl_protection_pages_around(struct scl_range range);

/* Names what takes and reports the incidents, on a thread of its own. Call it once, before the next. */
void scl_protection_init(void (*deliver)(void));

/* Takes whole pages that are readable and writable. Does nothing if too many are protected, or faults cannot be caught.
 */
void scl_protection_add(void *owner, struct scl_range pages, bool allows_reads);

void scl_protection_lift(const void *owner);

/* Takes the oldest incident, or returns false. An owner must outlast those that came before its last lifting. */
bool scl_protection_take_incident(struct scl_incident *incident);

extern const struct scl_fork_handlers scl_protection_fork_handlers;
