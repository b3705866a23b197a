#include "transform/common/transfers.h"

#include "analysis/bounds.h"
#include "transform/common/build_index.h"

bool keeps_dim_order(AffineMap *map)
{
    Ints dims = map_dims(map);
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] <= (i ? dims.at[i - 1] : -1))
            return false;
    return true;
}

bool touch_same_elements(const Transfer *a, const Transfer *b)
{
    if (a->type != b->type || a->map != b->map || a->mask != b->mask || !is_in_bounds(a) ||
        !is_in_bounds(b))
        return false;
    if (a->mask && (!keeps_dim_order(a->map) || !a->type->rank))
        return false;
    for (int i = 0; i < a->indices.count; i++)
        if (index_of(a->indices.at[i]) != index_of(b->indices.at[i]))
            return false;
    return true;
}

/* No value need hold vscale, so a symbol stands for it. All that is known is that it is positive.
 */
static Expr *length_along(Type *vector, int dim)
{
    Expr *scale = expr_constant(1);
    if (vector->scalable >> dim & 1)
        scale = expr_max(expr_symbol(0), scale);
    return expr_times(scale, vector->shape[dim]);
}

Slice transfer_footprint(const Transfer *transfer)
{
    Exprs sizes = constant_exprs(ints_filled(transfer->indices.count, 1));
    Ints dims = map_dims(transfer->map);
    Op *mask = transfer->mask && transfer->type->rank && keeps_dim_order(transfer->map)
                   ? defined_by(transfer->mask, VECTOR_CREATE_MASK)
                   : NULL;
    for (int i = 0; i < dims.count; i++) {
        Expr *size = length_along(transfer->type, i);
        if (dims.at[i] >= 0)
            sizes.at[dims.at[i]] = mask ? expr_min(size, index_of(operand(mask, i))) : size;
    }
    return slice_at(indices_of(transfer->indices), sizes);
}

Value *build_as_read(Builder *at, const Transfer *read, Value *stored)
{
    if (!read->mask)
        return stored;
    Value *padding = build_broadcast(at, read->padding, read->type);
    return build_select(at, read->mask, stored, padding);
}

bool has_dense_rows(const Value *base)
{
    Ints strides;
    int64_t offset;
    if (is_memref(base->type))
        return memref_strides(base->type, &strides, &offset) && LAST(strides) == 1;
    Op *cut = defined_by(base, TENSOR_EXTRACT_SLICE);
    if (!cut)
        return true;
    Exprs steps = slice_of(cut).strides;
    return expr_is(LAST(steps), 1) && kept_dims(cut).at[base->type->rank - 1] == steps.count - 1 &&
           has_dense_rows(operand(cut, 0));
}

int lane_dim(const Transfer *transfer)
{
    return transfer->type->rank ? (int)map_dims(transfer->map).at[transfer->type->rank - 1] : -1;
}

bool is_contiguous(const Transfer *transfer)
{
    return transfer->indices.count && lane_dim(transfer) == transfer->indices.count - 1 &&
           has_dense_rows(transfer->base);
}

bool stays_inside(const Transfer *transfer, int vector_dim)
{
    int dim = (int)map_dims(transfer->map).at[vector_dim];
    return transfer->in_bounds.at[vector_dim] || dim < 0 ||
           is_at_most(expr_add(index_of(transfer->indices.at[dim]),
                               length_along(transfer->type, vector_dim)),
                      extent_of(transfer->base, dim));
}

Values build_shifted_indices(Builder *at, const Transfer *transfer, Exprs offsets)
{
    Exprs indices = indices_of(transfer->indices);
    Ints dims = map_dims(transfer->map);
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] >= 0)
            indices.at[dims.at[i]] = expr_add(indices.at[dims.at[i]], offsets.at[i]);
    return build_indices(at, indices);
}
