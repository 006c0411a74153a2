/* A list of values, and a map keyed by pointers. Both start as zeros, and grow in their unit's memory. */
#pragma once

#include "compiler/unit.h"

struct scl_list {
    LLVMValueRef *items;
    unsigned count, capacity;
};

void scl_list_add(struct scl_unit *unit, struct scl_list *list, LLVMValueRef value);

struct scl_map {
    struct scl_map_slot *slots;
    size_t count, capacity;
};

/* Returns NULL for a key that is absent. */
void *scl_map_get(const struct scl_map *map, const void *key);
void scl_map_set(struct scl_unit *unit, struct scl_map *map, const void *key, void *value);
