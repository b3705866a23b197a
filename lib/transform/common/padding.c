#include "transform/common/padding.h"

#include "analysis/bounds.h"
#include "dialect/linalg/structured.h"
#include "transform/common/build_index.h"

Op *build_pad(Builder *at, Value *source, Exprs low, Exprs high, Exprs sizes, Value *padding)
{
    Values operands = VALUES(source);
    Ints static_low = build_mixed(at, low, &operands);
    int first_high = operands.count;
    Ints static_high = build_mixed(at, high, &operands);
    Attr *attrs = ATTRS({"static_low", dense_array_attr(64, static_low)},
                        {"static_high", dense_array_attr(64, static_high)},
                        SEGMENTS(1, first_high - 1, operands.count - first_high));
    Op *pad = build(at, TENSOR_PAD, operands, TYPES(with_shape(source->type, static_values(sizes))),
                    attrs);
    Block *body = region_add_block(&pad->regions[0], NO_TYPES);
    for (int i = 0; i < high.count; i++)
        block_add_argument(body, index_type());
    build(builder_at_end(body, at->location), TENSOR_YIELD, VALUES(padding), NO_TYPES, NULL);
    return pad;
}

static Value *fill_slice(Builder *at, Value *whole, Slice slice, Value *padding)
{
    for (int dim = 0; dim < slice.sizes.count; dim++)
        if (is_at_most(slice.sizes.at[dim], expr_constant(0)))
            return whole;
    Value *filled = build_fill(at, padding, build_slice(at, whole, slice));
    return filled ? build_insert_slice(at, filled, whole, slice) : whole;
}

/* The two slabs of a dim span the interior in the dims before it, and everything after it. */
Value *build_border(Builder *at, Value *whole, Slice interior, Value *padding)
{
    Slice slab = slice_copy(whole_slice(whole));
    for (int dim = 0; dim < slab.sizes.count; dim++) {
        Expr *size = slab.sizes.at[dim], *start = interior.offsets.at[dim],
             *end = expr_add(start, interior.sizes.at[dim]);
        slab.sizes.at[dim] = start;
        whole = fill_slice(at, whole, slab, padding);
        slab.offsets.at[dim] = end;
        slab.sizes.at[dim] = index_simplify(expr_sub(size, end));
        whole = fill_slice(at, whole, slab, padding);
        slab.offsets.at[dim] = start;
        slab.sizes.at[dim] = interior.sizes.at[dim];
    }
    return whole;
}
