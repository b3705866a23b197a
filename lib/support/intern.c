#include "support/intern.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/arena.h"

typedef struct {
    const void *bytes;
    size_t size;
    size_t hash;
} Entry;

static Entry *entries;
static size_t capacity, count;

static void grow(void)
{
    size_t grown_capacity = capacity ? 2 * capacity : 4096;
    Entry *grown = checked_memory(calloc(grown_capacity, sizeof *grown));
    for (size_t i = 0; i < capacity; i++) {
        if (!entries[i].bytes)
            continue;
        size_t slot = entries[i].hash & (grown_capacity - 1);
        while (grown[slot].bytes)
            slot = (slot + 1) & (grown_capacity - 1);
        grown[slot] = entries[i];
    }
    free(entries);
    entries = grown;
    capacity = grown_capacity;
}

/* A slice of narrow elements may later answer for the widest ones that its size can hold. */
static bool suits_any_element(const void *bytes, size_t size)
{
    size_t alignment = sizeof(uint64_t);
    while (size % alignment)
        alignment /= 2;
    return (uintptr_t)bytes % alignment == 0;
}

static const void *find_or_add(const void *bytes, size_t size, bool copy)
{
    if (!size)
        bytes = "";
    if (3 * count >= 2 * capacity)
        grow();
    /* Kept bytes have no NUL after them, so they must never answer for a copy. */
    size_t hash = (size_t)XXH3_64bits(bytes, size) ^ copy;
    size_t slot = hash & (capacity - 1);
    for (; entries[slot].bytes; slot = (slot + 1) & (capacity - 1)) {
        const Entry *entry = &entries[slot];
        if (entry->hash == hash && entry->size == size && !memcmp(entry->bytes, bytes, size))
            return entry->bytes;
    }
    if (copy)
        bytes = memcpy((void **)arena_alloc(sizeof(void *) + size + 1) + 1, bytes, size);
    else if (size && !suits_any_element(bytes, size))
        bytes = arena_copy(bytes, size);
    entries[slot] = (Entry){bytes, size, hash};
    count++;
    return bytes;
}

const void *intern(const void *bytes, size_t size)
{
    return find_or_add(bytes, size, true);
}

const char *intern_string(const char *text)
{
    return intern(text, strlen(text));
}

const void *intern_in_place(const void *bytes, size_t size)
{
    return find_or_add(bytes, size, false);
}
