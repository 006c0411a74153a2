/* A list of properties, kept as the application gave it, because a query must return it unchanged. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every list of the API has 64-bit words on the architectures that the driver supports. Zeroed, there was no list. */
struct scl_properties {
    const uint64_t *words;
    size_t bytes; /* With the final zero. */
};

/* The application's own list of name and value pairs, which may be NULL. */
struct scl_properties scl_properties_borrow(const void *list);

/* The value of a name in a list of pairs, or `absent`. */
uint64_t scl_properties_find(struct scl_properties properties, uint64_t name, uint64_t absent);

/* Returns false without memory. */
bool scl_properties_copy(struct scl_properties *copy, struct scl_properties original);
void scl_properties_free(struct scl_properties copy);
