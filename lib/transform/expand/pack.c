/*
 * linalg.pack is a pad, a reshape that splits each tiled dim, and a transpose. linalg.unpack is
 * the reverse.
 *
 *   10x7  =pad=>  12x8  =expand_shape=>  3x4x4x2  =transpose=>  3x4 tiles of 4x2
 */
#include "dialect/linalg/pack.h"
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "transform/common/constants.h"
#include "transform/common/padding.h"
#include "transform/common/tags.h"
#include "transform/expand/composite.h"

typedef struct {
    Ints packed_dims;   /* per dim of the split tensor, where it is in the packed one */
    Exprs split_sizes;  /* each tiled dim is followed by its tile */
    Exprs padded_sizes; /* per unpacked dim */
    Type *split, *padded;
    Attr *reassociation; /* from the padded dims to the split ones */
} Blocking;

static void add_split_dim(Blocking *blocking, Value *packed, int dim, Ints *group)
{
    PUSH(*group, blocking->packed_dims.count);
    PUSH(blocking->packed_dims, dim);
    PUSH(blocking->split_sizes, extent_of(packed, dim));
    LAST(blocking->padded_sizes) = expr_mul(LAST(blocking->padded_sizes), extent_of(packed, dim));
}

static Blocking blocking_of(const Op *op)
{
    Packing packing = packing_of(op);
    Value *packed = packing.packed;
    Ints tiled = packing.tiled_dims;
    int rank = packing.outer_dims.count;
    Blocking blocking = {0};
    DimGroups groups = {0};
    for (int dim = 0; dim < rank; dim++) {
        Ints group = {0};
        PUSH(blocking.padded_sizes, expr_constant(1));
        add_split_dim(&blocking, packed, ints_find(packing.outer_dims, dim), &group);
        if (ints_find(tiled, dim) >= 0)
            add_split_dim(&blocking, packed, rank + ints_find(tiled, dim), &group);
        PUSH(groups, group);
    }
    blocking.split = tensor_type(static_values(blocking.split_sizes), packed->type->element);
    blocking.padded = with_shape(blocking.split, collapsed_shape(shape_of(blocking.split), groups));
    blocking.reassociation = reassociation_attr(groups);
    return blocking;
}

/* linalg.transpose wants the very same sizes on both sides, so both get the most static ones. */
static Value *build_as_static(Builder *at, Value *tensor)
{
    return build_shaped_cast(at, tensor,
                             with_shape(tensor->type, static_values(extents_of(tensor))));
}

Value *build_permuted(Builder *at, Value *source, Value *into, Ints permutation)
{
    if (ints_equal(permutation, ints_iota(permutation.count)))
        return build_copy(at, source, into);
    return build_transpose(at, source, into, permutation);
}

static Value *build_split(Builder *at, Value *padded, const Blocking *blocking)
{
    padded = build_shaped_cast(at, padded, blocking->padded);
    if (blocking->split->rank == blocking->padded->rank)
        return padded;
    Values operands = VALUES(padded);
    Ints shape = build_mixed(at, blocking->split_sizes, &operands);
    return build_value(at, TENSOR_EXPAND_SHAPE, operands, blocking->split,
                       ATTRS({"reassociation", blocking->reassociation},
                             {"static_output_shape", dense_array_attr(64, shape)}));
}

static Op *build_padding(Builder *at, Value *source, Exprs sizes, Value *padding)
{
    Exprs high = ZEROED(Exprs, sizes.count), low = constant_exprs(ints_filled(sizes.count, 0));
    bool grows = false;
    for (int dim = 0; dim < sizes.count; dim++) {
        high.at[dim] = index_simplify(expr_sub(sizes.at[dim], extent_of(source, dim)));
        grows |= !expr_is(high.at[dim], 0);
    }
    return grows ? build_pad(at, source, low, high, sizes, padding) : NULL;
}

LoweredPacking lower_pack(Op *pack)
{
    Builder *at = builder_before(pack);
    Blocking blocking = blocking_of(pack);
    LoweredPacking made = {0};
    if (segment_size(pack, 2))
        made.edge = build_padding(at, operand(pack, 0), blocking.padded_sizes, operand(pack, 2));
    Value *split = build_split(at, made.edge ? result(made.edge, 0) : operand(pack, 0), &blocking);
    made.reshape = blocking.split->rank == blocking.padded->rank ? NULL : split->op;
    Value *into = build_as_static(at, operand(pack, 1));
    made.transpose = build_permuted(at, split, into, ints_inverse(blocking.packed_dims))->op;
    set_tag(made.transpose, tag_of(pack));
    made.result = replace_with_tensor(pack, result(made.transpose, 0));
    return made;
}

LoweredPacking lower_unpack(Op *unpack)
{
    Builder *at = builder_before(unpack);
    Value *into = operand(unpack, 1);
    if (ints_find(static_values(extents_of(into)), 0) >= 0)
        return (LoweredPacking){.result = replace_with_tensor(unpack, into)};
    Blocking blocking = blocking_of(unpack);
    Value *packed = build_as_static(at, operand(unpack, 0));
    Value *empty = build_empty(at, blocking.split_sizes, packed->type->element);
    Value *padded = build_permuted(at, packed, empty, blocking.packed_dims);
    LoweredPacking made = {.transpose = padded->op};
    set_tag(made.transpose, tag_of(unpack));
    if (blocking.split->rank != blocking.padded->rank) {
        made.reshape = build(at, TENSOR_COLLAPSE_SHAPE, VALUES(padded), TYPES(blocking.padded),
                             ATTRS({"reassociation", blocking.reassociation}));
        padded = result(made.reshape, 0);
    }
    Value *unpadded = build_slice(at, padded, whole_slice(into));
    made.edge = defined_by(unpadded, TENSOR_EXTRACT_SLICE);
    made.result = replace_with_tensor(unpack, build_copy(at, unpadded, into));
    return made;
}

Value *fold_constant_pack(Op *pack)
{
    if (!has_static_shape(result(pack, 0)->type) || fill_value_of(operand(pack, 0)) ||
        !evaluate_constant(operand(pack, 0)))
        return NULL;
    Op *previous = pack->previous;
    Attr *packed =
        evaluate_constant(lower_pack(build_clone(builder_before(pack), pack, NULL)).result);
    while (pack->previous != previous)
        erase_op(pack->previous);
    return packed ? replace_with_tensor(pack, build_constant(builder_before(pack), packed)) : NULL;
}

Value *expand_pack(Op *pack)
{
    Value *packed = fold_constant_pack(pack);
    if (packed || (packed = expand_by_tiles(pack)))
        return packed;
    LoweredPacking made = lower_pack(pack);
    if (made.edge)
        expand_pad(made.edge);
    return made.result;
}

Value *expand_unpack(Op *unpack)
{
    Value *plain = expand_by_tiles(unpack);
    return plain ? plain : lower_unpack(unpack).result;
}
