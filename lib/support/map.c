#include "support/map.h"

#include <string.h>

#include "support/arena.h"

typedef struct MapEntry {
    const void *key;
    union {
        void *pointer;
        int64_t integer;
    };
} MapEntry;

static MapEntry *slot_for(const Map *map, const void *key)
{
    size_t slot = (size_t)(((uint64_t)(uintptr_t)key * 0x9E3779B97F4A7C15u) >> 32);
    for (;; slot++) {
        MapEntry *entry = &map->entries[slot & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

/* Tables that no map uses any more, by the logarithm of their capacity, each linked to the next. */
static MapEntry *spare_tables[64];

static MapEntry *new_table(size_t capacity)
{
    MapEntry **spare = &spare_tables[__builtin_ctzll(capacity)], *table = *spare;
    if (!table)
        return NEW_ARRAY(MapEntry, capacity);
    *spare = table->pointer;
    return memset(table, 0, capacity * sizeof *table);
}

void map_clear(Map *map)
{
    if (map->capacity) {
        MapEntry **spare = &spare_tables[__builtin_ctzll(map->capacity)];
        map->entries->pointer = *spare;
        *spare = map->entries;
    }
    *map = (Map){0};
}

static void grow(Map *map)
{
    Map grown = {.capacity = map->capacity ? 2 * map->capacity : 16, .count = map->count};
    grown.entries = new_table(grown.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *slot_for(&grown, map->entries[i].key) = map->entries[i];
    map_clear(map);
    *map = grown;
}

static MapEntry *claim(Map *map, const void *key)
{
    if (3 * map->count >= 2 * map->capacity)
        grow(map);
    MapEntry *entry = slot_for(map, key);
    map->count += !entry->key;
    entry->key = key;
    return entry;
}

void *map_get(const Map *map, const void *key)
{
    return map->count ? slot_for(map, key)->pointer : NULL;
}

void map_put(Map *map, const void *key, const void *value)
{
    claim(map, key)->pointer = (void *)value;
}

int64_t map_get_int(const Map *map, const void *key)
{
    return map->count ? slot_for(map, key)->integer : 0;
}

void map_put_int(Map *map, const void *key, int64_t value)
{
    claim(map, key)->integer = value;
}
