/*
 * Growable lists in the arena, passed by value. `{0}` is an empty list. A list with capacity 0
 * borrows its items (from a literal, say) and copies them on the first PUSH.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"

#define VEC(T)                                                                                     \
    struct {                                                                                       \
        T *at;                                                                                     \
        int count, capacity;                                                                       \
    }

#define PUSH(vec, ...)                                                                             \
    do {                                                                                           \
        if ((vec).count >= (vec).capacity)                                                         \
            (vec).at = vec_grow((vec).at, (vec).count, &(vec).capacity, sizeof *(vec).at);         \
        (vec).at[(vec).count] = (__VA_ARGS__);                                                     \
        (vec).count++;                                                                             \
    } while (0)

/* `other` is evaluated more than once. */
#define PUSH_ALL(vec, other)                                                                       \
    do {                                                                                           \
        for (int pushed_ = 0; pushed_ < (other).count; pushed_++)                                  \
            PUSH(vec, (other).at[pushed_]);                                                        \
    } while (0)

#define LAST(vec) ((vec).at[(vec).count - 1])

/* A literal list. It lives until the end of the enclosing block: do not return or store it. */
#define LIST(List, T, ...)                                                                         \
    ((List){(T[]){__VA_ARGS__}, (int)(sizeof((T[]){__VA_ARGS__}) / sizeof(T)), 0})

/* A list of `n` zeroed items in the arena. */
#define ZEROED(List, n) ((List){arena_alloc(sizeof *(List){0}.at * (size_t)(n)), (n), 0})

void *vec_grow(const void *items, int count, int *capacity, size_t item_size);

typedef VEC(int64_t) Ints;
typedef VEC(const char *) Strings;
#define INTS(...) LIST(Ints, int64_t, __VA_ARGS__)

Ints ints_copy(Ints list);
Ints ints_filled(int count, int64_t value);
/* 0, 1, ..., count - 1 */
Ints ints_iota(int count);
/* The first position of `value`, or -1. */
int ints_find(Ints list, int64_t value);
bool ints_equal(Ints a, Ints b);
/* Saturates at INT64_MAX. */
int64_t ints_product(Ints list);
bool ints_is_permutation(Ints list);
/* Position i takes `list[order[i]]`. */
Ints ints_permuted(Ints list, Ints order);
Ints ints_inverse(Ints permutation);
/* Steps `position` through `shape` in row-major order; false once it wraps round to zeros. */
bool ints_advance(Ints position, Ints shape);
