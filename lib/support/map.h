/*
 * A hash map from pointers (or interned keys) to pointers, in the arena. `{0}` is an empty map.
 * It cannot be iterated: output must never depend on addresses. Adding to a map, or clearing it,
 * makes any copy of it invalid.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct MapEntry *entries;
    size_t capacity, count;
} Map;

/* NULL if absent. */
void *map_get(const Map *map, const void *key);
void map_put(Map *map, const void *key, const void *value);
/* For maps to integers; 0 if absent. */
int64_t map_get_int(const Map *map, const void *key);
void map_put_int(Map *map, const void *key, int64_t value);
/* Empties the map, and leaves its memory to other maps. */
void map_clear(Map *map);
