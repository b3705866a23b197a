#include "support/vec.h"

#include <string.h>

void *vec_grow(const void *items, int count, int *capacity, size_t item_size)
{
    *capacity = count < 2 ? 4 : 2 * count;
    void *grown = arena_alloc((size_t)*capacity * item_size);
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}

Ints ints_copy(Ints list)
{
    return (Ints){arena_copy(list.at, (size_t)list.count * sizeof *list.at), list.count, 0};
}

Ints ints_filled(int count, int64_t value)
{
    Ints list = ZEROED(Ints, count);
    for (int i = 0; i < count; i++)
        list.at[i] = value;
    return list;
}

Ints ints_iota(int count)
{
    Ints list = ZEROED(Ints, count);
    for (int i = 0; i < count; i++)
        list.at[i] = i;
    return list;
}

int ints_find(Ints list, int64_t value)
{
    for (int i = 0; i < list.count; i++)
        if (list.at[i] == value)
            return i;
    return -1;
}

bool ints_equal(Ints a, Ints b)
{
    return a.count == b.count && (!a.count || !memcmp(a.at, b.at, (size_t)a.count * sizeof *a.at));
}

int64_t ints_product(Ints list)
{
    int64_t product = 1;
    for (int i = 0; i < list.count; i++)
        if (__builtin_mul_overflow(product, list.at[i], &product))
            product = INT64_MAX;
    return product;
}

bool ints_is_permutation(Ints list)
{
    for (int i = 0; i < list.count; i++)
        if (ints_find(list, i) < 0)
            return false;
    return true;
}

Ints ints_permuted(Ints list, Ints order)
{
    Ints permuted = ZEROED(Ints, order.count);
    for (int i = 0; i < order.count; i++)
        permuted.at[i] = list.at[order.at[i]];
    return permuted;
}

Ints ints_inverse(Ints permutation)
{
    Ints inverse = ZEROED(Ints, permutation.count);
    for (int i = 0; i < permutation.count; i++)
        inverse.at[permutation.at[i]] = i;
    return inverse;
}

bool ints_advance(Ints position, Ints shape)
{
    for (int i = shape.count - 1; i >= 0; i--) {
        if (++position.at[i] < shape.at[i])
            return true;
        position.at[i] = 0;
    }
    return false;
}
