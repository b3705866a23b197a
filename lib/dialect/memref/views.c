/* Checks that a view's type tells the truth about where its elements are. */
#include "dialect/memref/views.h"

#include "dialect/memref/layout.h"
#include "dialect/tensor/verify.h"

static bool verify_strided(const Op *op, Diagnostic *error, Type *type)
{
    Layout layout;
    REQUIRE(find_layout(type, &layout), "needs a strided layout, which %s does not have",
            type_text(type));
    return true;
}

static bool verify_same_space(const Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type, *view = result(op, 0)->type;
    REQUIRE(source->memory_space == view->memory_space,
            "cannot change the memory space, as from %s to %s; use memref.memory_space_cast",
            type_text(source), type_text(view));
    return true;
}

static bool verify_strided_view(const Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type, *view = result(op, 0)->type;
    return (source->rank == UNRANKED || verify_strided(op, error, source)) &&
           verify_strided(op, error, view) && verify_same_element(op, error, source, view) &&
           verify_same_space(op, error);
}

bool verify_subview(Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type, *view = result(op, 0)->type;
    if (!verify_slice_bounds(op, error, source) || !verify_strided_view(op, error))
        return false;
    Ints kept, sizes = attr_ints(op_attr(op, "static_sizes"));
    if (find_subview_dims(op, &kept))
        return true;
    if (!find_kept_dims(sizes, shape_of(view), &kept))
        kept = ints_iota(source->rank);
    Type *expected = subview_type(source, attr_ints(op_attr(op, "static_offsets")), sizes,
                                  attr_ints(op_attr(op, "static_strides")), kept);
    return op_error(op, error, "gives %s, not %s", type_text(expected), type_text(view));
}

static bool layouts_compatible(Type *a, Type *b)
{
    Layout x, y;
    if (a->layout == b->layout)
        return true;
    if (!find_layout(a, &x) || !find_layout(b, &y))
        return false;
    for (int i = 0; i < a->rank; i++)
        if (!sizes_compatible(x.strides.at[i], y.strides.at[i]))
            return false;
    return sizes_compatible(x.offset, y.offset);
}

bool verify_memref_cast(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    REQUIRE(from->rank != UNRANKED || to->rank != UNRANKED, "needs a rank on one side at least");
    if (!verify_same_contents(op, error, from, to))
        return false;
    REQUIRE(from->rank == UNRANKED || to->rank == UNRANKED || layouts_compatible(from, to),
            "needs strides and offsets that agree, but has %s and %s", type_text(from),
            type_text(to));
    return verify_same_space(op, error);
}

bool verify_memory_space_cast(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    struct TypeData moved = *from;
    moved.memory_space = to->memory_space;
    REQUIRE(type_intern(moved) == to, "can change only the memory space, but has %s and %s",
            type_text(from), type_text(to));
    return true;
}

/* The type may know less than the op's list says, but nothing else. */
static bool follows_from(Ints in_type, Ints in_op)
{
    for (int i = 0; i < in_type.count && i < in_op.count; i++)
        if (in_type.at[i] != DYNAMIC && in_type.at[i] != in_op.at[i])
            return false;
    return in_type.count == in_op.count;
}

bool verify_reinterpret_cast(Op *op, Diagnostic *error)
{
    if (!verify_strided_view(op, error))
        return false;
    Type *view = result(op, 0)->type;
    Layout layout;
    find_layout(view, &layout);
    Ints sizes = attr_ints(op_attr(op, "static_sizes"));
    REQUIRE(follows_from(INTS(layout.offset), attr_ints(op_attr(op, "static_offsets"))),
            "has an offset that is not that of %s", type_text(view));
    REQUIRE(follows_from(shape_of(view), sizes), "has sizes that are not those of %s",
            type_text(view));
    REQUIRE(follows_from(layout.strides, attr_ints(op_attr(op, "static_strides"))),
            "has strides that are not those of %s", type_text(view));
    for (int i = 0; i < sizes.count; i++)
        REQUIRE(sizes.at[i] >= 0 || sizes.at[i] == DYNAMIC, "has a negative size in dim %d", i);
    return true;
}

bool verify_memref_reassociation(Op *op, Diagnostic *error)
{
    if (!verify_reassociation(op, error) || !verify_strided_view(op, error))
        return false;
    Type *source = operand(op, 0)->type, *view = result(op, 0)->type;
    Type *expected = op->kind == MEMREF_EXPAND_SHAPE
                         ? expanded_type(source, reassociation_of(op), shape_of(view))
                         : collapsed_type(source, reassociation_of(op));
    REQUIRE(expected, "cannot merge dims of %s that are not contiguous; copy it first",
            type_text(source));
    REQUIRE(expected == view, "gives %s, not %s", type_text(expected), type_text(view));
    return true;
}

static bool verify_identity_layouts(const Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type, *view = result(op, 0)->type;
    REQUIRE(has_identity_layout(source) && has_identity_layout(view),
            "needs the default layout, but has %s and %s", type_text(source), type_text(view));
    return verify_same_space(op, error);
}

bool verify_memref_reshape(Op *op, Diagnostic *error)
{
    return verify_reshape(op, error) && verify_identity_layouts(op, error);
}

bool verify_byte_view(Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type;
    REQUIRE(source->rank == 1, "needs a source of rank 1, not %s", type_text(source));
    return verify_identity_layouts(op, error) &&
           verify_dynamic_sizes(op, error, op->num_operands - 2);
}

bool verify_memref_transpose(Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type, *view = result(op, 0)->type;
    AffineMap *map = op_attr(op, "permutation")->map;
    REQUIRE(!map->num_symbols && map->count == source->rank && map_is_permutation(map),
            "needs a permutation of the dims of %s", type_text(source));
    if (!verify_strided_view(op, error))
        return false;
    /* Through the identity, so that the default layout is spelled as strides too. */
    Type *expected = transposed_type(source, map_dims(map));
    REQUIRE(expected == transposed_type(view, ints_iota(view->rank)), "gives %s, not %s",
            type_text(expected), type_text(view));
    return true;
}

bool verify_strided_metadata(Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type;
    Types expected = repeated_type(index_type(), 2 + 2 * source->rank);
    expected.at[0] = with_shape(source, (Ints){0});
    return verify_strided(op, error, source) &&
           verify_types(op, error, "results", types_of(op_results(op)), expected);
}
