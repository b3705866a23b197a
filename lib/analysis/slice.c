#include "analysis/slice.h"

#include "analysis/bounds.h"
#include "dialect/memref/layout.h"

static bool inserts(const Op *op)
{
    return op->kind == TENSOR_INSERT_SLICE || op->kind == TENSOR_PARALLEL_INSERT_SLICE;
}

Slice slice_of(const Op *op)
{
    int segment = inserts(op) ? 2 : 1;
    Slice slice;
    slice.offsets = mixed_list(op, "static_offsets", segment_start(op, segment));
    slice.sizes = mixed_list(op, "static_sizes", segment_start(op, segment + 1));
    slice.strides = mixed_list(op, "static_strides", segment_start(op, segment + 2));
    return slice;
}

Slice slice_at(Exprs offsets, Exprs sizes)
{
    return (Slice){exprs_copy(offsets), exprs_copy(sizes),
                   constant_exprs(ints_filled(sizes.count, 1))};
}

Slice whole_slice(Value *shaped)
{
    return slice_at(constant_exprs(ints_filled(shaped->type->rank, 0)), extents_of(shaped));
}

Slice slice_copy(Slice slice)
{
    return (Slice){exprs_copy(slice.offsets), exprs_copy(slice.sizes), exprs_copy(slice.strides)};
}

bool slices_equal(Slice a, Slice b)
{
    if (a.sizes.count != b.sizes.count)
        return false;
    for (int i = 0; i < a.sizes.count; i++)
        if (a.offsets.at[i] != b.offsets.at[i] || a.sizes.at[i] != b.sizes.at[i] ||
            a.strides.at[i] != b.strides.at[i])
            return false;
    return true;
}

bool has_unit_strides(Slice slice)
{
    for (int i = 0; i < slice.strides.count; i++)
        if (!expr_is(slice.strides.at[i], 1))
            return false;
    return true;
}

static bool ends_before(Slice a, Slice b, int dim)
{
    Expr *last = expr_mul(expr_plus(a.sizes.at[dim], -1), a.strides.at[dim]);
    return is_at_most(expr_plus(expr_add(a.offsets.at[dim], last), 1), b.offsets.at[dim]);
}

static bool ascends(Slice slice, int dim)
{
    return expr_is_constant(slice.strides.at[dim]) && slice.strides.at[dim]->number > 0;
}

bool slices_disjoint(Slice a, Slice b)
{
    for (int i = 0; i < a.sizes.count; i++)
        if (a.offsets.at[i] != b.offsets.at[i] && ascends(a, i) && ascends(b, i) &&
            (ends_before(a, b, i) || ends_before(b, a, i)))
            return true;
    return false;
}

Slice slice_compose(Slice outer, Slice inner)
{
    Slice slice = slice_copy(inner);
    for (int i = 0; i < slice.sizes.count; i++) {
        slice.offsets.at[i] =
            expr_add(outer.offsets.at[i], expr_mul(inner.offsets.at[i], outer.strides.at[i]));
        slice.strides.at[i] = expr_mul(inner.strides.at[i], outer.strides.at[i]);
    }
    return slice;
}

Ints kept_dims(const Op *op)
{
    Ints kept, sizes = attr_ints(op_attr(op, "static_sizes"));
    Ints shape = shape_of(inserts(op) ? operand(op, 0)->type : result(op, 0)->type);
    if (shape.count == sizes.count)
        return ints_iota(shape.count);
    if (op->kind != MEMREF_SUBVIEW || !find_subview_dims(op, &kept))
        find_kept_dims(sizes, shape, &kept);
    return kept;
}

bool slice_fits(Slice slice, int dim, Expr *extent)
{
    Expr *offset = slice.offsets.at[dim], *size = slice.sizes.at[dim];
    Expr *stride = slice.strides.at[dim], *zero = expr_constant(0);
    Expr *last = expr_add(offset, expr_mul(expr_plus(size, -1), stride));
    return is_at_most(zero, offset) && is_at_most(zero, size) && is_at_most(zero, stride) &&
           is_at_most(expr_plus(last, 1), extent);
}
