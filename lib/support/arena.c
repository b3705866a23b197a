#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

#include "support/mapping.h"

#ifndef __has_feature
#define __has_feature(name) 0
#endif

/* Under AddressSanitizer every object is its own chunk, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { CHUNK_SIZE = 0 };
#else
enum { CHUNK_SIZE = 1 << 18 };
#endif

/* A process that has filled this many chunks is a large one, and goes on with larger ones. */
enum { SMALL_CHUNKS = 16, GROWTH = 64 };

typedef struct Chunk {
    struct Chunk *previous;
    char bytes[];
} Chunk;

static Chunk *chunks;
static char *next_free;
static size_t room;
static void (*out_of_memory)(void) = abort;

void on_out_of_memory(void (*handler)(void))
{
    out_of_memory = handler;
}

void *checked_memory(void *memory)
{
    if (memory)
        return memory;
    out_of_memory();
    abort();
}

static char *new_chunk(size_t size)
{
    Chunk *chunk = checked_memory(calloc(1, sizeof(Chunk) + size));
    chunk->previous = chunks;
    chunks = chunk;
    prefer_huge_pages((Piece){chunk->bytes, size});
    return chunk->bytes;
}

void *arena_alloc(size_t size)
{
    if (size + 1 > CHUNK_SIZE / 8)
        return new_chunk(size);
    size = (size + 7) & ~(size_t)7;
    if (size >= room) {
        static int filled;
        room = (size_t)CHUNK_SIZE * (filled++ < SMALL_CHUNKS ? 1 : GROWTH);
        next_free = new_chunk(room);
    }
    void *memory = next_free;
    next_free += size;
    room -= size;
    return memory;
}

void *arena_copy(const void *bytes, size_t size)
{
    void *copy = arena_alloc(size);
    return size ? memcpy(copy, bytes, size) : copy;
}
