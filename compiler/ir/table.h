/* A list of values, and a map keyed by pointers. Both start as zeros, and grow in their unit's memory. */
#pragma once

#include "compiler/ir/unit.h"

struct scl_values {
    LLVMValueRef *items;
    unsigned count, capacity;
};

void scl_values_add(struct scl_unit *unit, struct scl_values *list, LLVMValueRef value);

struct scl_map {
    struct scl_map_slot *slots;
    size_t count, capacity;
};

/* Returns NULL for a key that is absent. */
void *scl_map_get(const struct scl_map *map, const void *key);
void scl_map_set(struct scl_unit *unit, struct scl_map *map, const void *key, void *value);
