#include "transform/common/transfers.h"

#include "dialect/arith/build.h"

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

Slice transfer_footprint(const Transfer *transfer)
{
    Exprs sizes = constant_exprs(ints_filled(transfer->indices.count, 1));
    Ints dims = map_dims(transfer->map);
    Op *mask = transfer->mask && transfer->type->rank && keeps_dim_order(transfer->map)
                   ? defined_by(transfer->mask, VECTOR_CREATE_MASK)
                   : NULL;
    for (int i = 0; i < dims.count; i++) {
        Expr *size = expr_constant(transfer->type->shape[i]);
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
