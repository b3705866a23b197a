#include "transform/common/strided.h"

#include <stdlib.h>

#include "support/integer.h"

/* A transposing copy follows this many rows of its source at once, which stay in cache. */
enum { STRIP_WIDTH = 32 };

Strided dense_view(Type *shaped, void *data)
{
    return (Strided){element_of(shaped), data, 0, dense_strides(shape_of(shaped))};
}

Strided view_of_constant(Attr *constant)
{
    Bits bits;
    if (!attr_is_splat(constant, &bits))
        return dense_view(constant->type, (void *)constant->data);
    Strided view = {element_of(constant->type), NEW(Bits), 0,
                    ints_filled(shape_of(constant->type).count, 0)};
    bits_store(view.element, view.data, 0, bits);
    return view;
}

int64_t position_in(const Strided *view, Ints point)
{
    int64_t position = view->offset;
    for (int dim = 0; dim < point.count; dim++)
        position += point.at[dim] * view->strides.at[dim];
    return position;
}

bool view_through_map(Strided *view, AffineMap *map)
{
    Ints strides = ints_filled(map->num_dims, 0);
    for (int dim = 0; dim < map->count; dim++) {
        Sum sum = sum_of(expr_canonical(map->results[dim]));
        view->offset += sum.constant * view->strides.at[dim];
        for (int i = 0; i < sum.terms.count; i++) {
            Term term = sum.terms.at[i];
            if (term.atom->kind != EXPR_DIM)
                return false;
            strides.at[term.atom->number] += term.factor * view->strides.at[dim];
        }
    }
    view->strides = strides;
    return true;
}

Ints merge_view_dims(Strided *views, int count, Ints sizes)
{
    Ints merged = {0}, kept = {0};
    for (int dim = 0; dim < sizes.count; dim++) {
        if (sizes.at[dim] == 1)
            continue;
        bool joins = kept.count > 0;
        for (int i = 0; joins && i < count; i++)
            joins = views[i].strides.at[LAST(kept)] == views[i].strides.at[dim] * sizes.at[dim];
        if (joins) {
            LAST(merged) *= sizes.at[dim];
            LAST(kept) = dim;
        } else {
            PUSH(merged, sizes.at[dim]);
            PUSH(kept, dim);
        }
    }
    for (int i = 0; i < count; i++)
        views[i].strides = ints_permuted(views[i].strides, kept);
    return merged;
}

#define COPY_ROW(T)                                                                                \
    for (int64_t i = 0; i < width; i++)                                                            \
    ((T *)to->data)[target + i * to_step] = ((const T *)from->data)[source + i * from_step]

static void copy_row(const Strided *to, const Strided *from, Ints start, int64_t width)
{
    int64_t target = position_in(to, start), to_step = start.count ? LAST(to->strides) : 0;
    int64_t source = position_in(from, start), from_step = start.count ? LAST(from->strides) : 0;
    int64_t bytes = storage_bytes(to->element);
    if (bytes == 1)
        COPY_ROW(uint8_t);
    else if (bytes == 2)
        COPY_ROW(uint16_t);
    else if (bytes == 4)
        COPY_ROW(uint32_t);
    else
        COPY_ROW(uint64_t);
}

/* The dims as they lie in the source, but for the one along which the target is densest: last. */
static Ints copying_order(const Strided *to, const Strided *from)
{
    Ints order = ints_iota(to->strides.count), keys = ints_copy(from->strides);
    int densest = 0;
    for (int dim = 1; dim < order.count; dim++)
        densest = to->strides.at[dim] <= to->strides.at[densest] ? dim : densest;
    if (order.count)
        keys.at[densest] = INT64_MIN;
    for (int dim = 1; dim < order.count; dim++)
        for (int at = dim; at > 0 && keys.at[order.at[at - 1]] < keys.at[dim]; at--) {
            order.at[at] = order.at[at - 1];
            order.at[at - 1] = dim;
        }
    return order;
}

void copy_box(Strided to, Strided from, Ints sizes)
{
    if (!ints_product(sizes))
        return;
    Strided views[] = {to, from};
    sizes = merge_view_dims(views, 2, sizes);
    Ints order = copying_order(&views[0], &views[1]), start = ints_filled(sizes.count, 0);
    to.strides = ints_permuted(views[0].strides, order);
    from.strides = ints_permuted(views[1].strides, order);
    sizes = ints_permuted(sizes, order);
    if (!sizes.count) {
        copy_row(&to, &from, start, 1);
        return;
    }
    int outer = sizes.count - 1;
    int64_t strip = LAST(from.strides) > 1 ? STRIP_WIDTH : LAST(sizes);
    for (; LAST(start) < LAST(sizes); LAST(start) += strip)
        do
            copy_row(&to, &from, start, min_int(strip, LAST(sizes) - LAST(start)));
        while (ints_advance((Ints){start.at, outer, 0}, (Ints){sizes.at, outer, 0}));
}
