/* The list and the map that passes keep their notes in. */
#include "compiler/ir/table.h"

#include <stdint.h>

struct scl_map_slot {
    const void *key;
    void *value;
};

void scl_values_add(struct scl_unit *unit, struct scl_values *list, LLVMValueRef value)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 8;
        LLVMValueRef *items = SCL_NEW(unit, LLVMValueRef, list->capacity);
        for (unsigned i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = value;
}

static struct scl_map_slot *find(const struct scl_map *map, const void *key)
{
    size_t at = (uintptr_t)key * 0x9e3779b97f4a7c15U >> 32;
    for (;; at++) {
        struct scl_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || slot->key == key)
            return slot;
    }
}

void *scl_map_get(const struct scl_map *map, const void *key)
{
    return map->capacity ? find(map, key)->value : NULL;
}

void scl_map_set(struct scl_unit *unit, struct scl_map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity) {
        struct scl_map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 32;
        map->slots = SCL_NEW(unit, struct scl_map_slot, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                *find(map, old.slots[i].key) = old.slots[i];
    }
    struct scl_map_slot *slot = find(map, key);
    map->count += !slot->key;
    *slot = (struct scl_map_slot){key, value};
}
