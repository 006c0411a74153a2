/* Measures and copies lists of properties. */
#include "runtime/base/properties.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(intptr_t) == sizeof(uint64_t), "context and partition properties are read as 64-bit words");

struct scl_properties scl_properties_borrow(const void *list)
{
    const uint64_t *words = list;
    if (!words)
        return (struct scl_properties){0};
    size_t count = 0;
    while (words[count])
        count += 2;
    return (struct scl_properties){words, (count + 1) * sizeof *words};
}

uint64_t scl_properties_find(struct scl_properties properties, uint64_t name, uint64_t absent)
{
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2)
        if (pair[0] == name)
            return pair[1];
    return absent;
}

bool scl_properties_copy(struct scl_properties *copy, struct scl_properties original)
{
    *copy = (struct scl_properties){0};
    if (original.bytes == 0)
        return true;
    uint64_t *words = malloc(original.bytes);
    if (!words)
        return false;
    *copy = (struct scl_properties){memcpy(words, original.words, original.bytes), original.bytes};
    return true;
}

void scl_properties_free(struct scl_properties copy)
{
    free((void *)copy.words);
}
