/* The process-wide arena that holds IR, interned data and the lists that passes work with. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define NEW(T) ((T *)arena_alloc(sizeof(T)))
#define NEW_ARRAY(T, count) ((T *)arena_alloc(sizeof(T) * (size_t)(count)))

/* Zeroed and aligned to 8 bytes. Never NULL, and never freed. */
void *arena_alloc(size_t size);
void *arena_copy(const void *bytes, size_t size);

/* Returns `memory`, or reports that there is none left. Wraps every malloc and realloc. */
void *checked_memory(void *memory);
/* The handler must not return. The default one aborts. */
void on_out_of_memory(void (*handler)(void));
