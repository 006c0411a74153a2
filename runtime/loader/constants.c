/* The table of a program's constants. */
#include "runtime/loader/constants.h"

#include <stdlib.h>
#include <string.h>

bool scl_constants_reserve(struct scl_constants *constants, size_t place)
{
    if (place < constants->count)
        return true;
    size_t count = 2 * place + 1;
    struct scl_span *grown = reallocarray(constants->by_place, count, sizeof *grown);
    if (!grown)
        return false;
    memset(grown + constants->count, 0, (count - constants->count) * sizeof *grown);
    constants->by_place = grown;
    constants->count = count;
    return true;
}

void scl_constants_withdraw(struct scl_constants *constants, const char *mapping, size_t bytes)
{
    for (size_t i = 0; i < constants->count; i++)
        if (constants->by_place[i].start - (uintptr_t)mapping < bytes)
            constants->by_place[i] = (struct scl_span){0};
}

bool scl_constants_find(struct scl_constants *constants, uint64_t address, struct scl_span *found)
{
    pthread_mutex_lock(&constants->lock);
    size_t i = 0;
    while (i < constants->count && address - constants->by_place[i].start >= constants->by_place[i].bytes)
        i++;
    bool exists = i < constants->count;
    if (exists)
        *found = constants->by_place[i];
    pthread_mutex_unlock(&constants->lock);
    return exists;
}
