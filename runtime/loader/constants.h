/* Where a program's constants are. Each object has a copy of those that it names, and the first that is loaded serves
 * them all, as with a linker's weak symbols. */
#pragma once

#include "abi/kernel.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct scl_constants {
    pthread_mutex_t lock;      /* Guards the rest. A loader holds it throughout. */
    struct scl_span *by_place; /* Zeros for those that no object has defined yet. */
    size_t count;
};

/* Makes room for `place`. Requires the lock. Returns false without memory. */
bool scl_constants_reserve(struct scl_constants *constants, size_t place);

/* Forgets those in a mapping that will not be used after all. Requires the lock. */
void scl_constants_withdraw(struct scl_constants *constants, const char *mapping, size_t bytes);

/* Finds the constant that holds an address. Takes the lock. */
bool scl_constants_find(struct scl_constants *constants, uint64_t address, struct scl_span *found);
