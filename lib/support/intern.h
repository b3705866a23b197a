/* One copy of each distinct run of bytes, so that `==` compares names, types and attributes. */
#pragma once

#include <stddef.h>

/* The copy is followed by a NUL, so text comes back as a C string. */
const void *intern(const void *bytes, size_t size);
const char *intern_string(const char *text);
/* Keeps `bytes` itself if it is new, which must then never change. For large constants. */
const void *intern_in_place(const void *bytes, size_t size);

/* A pointer, at first NULL, kept beside each result of `intern`. Names of values use it. */
static inline void **intern_note(const void *interned)
{
    return (void **)interned - 1;
}
