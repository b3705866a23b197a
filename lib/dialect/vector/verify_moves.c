/* Checks of the vector ops that build, take apart and rearrange vectors. */
#include "dialect/vector/verify.h"

bool verify_vector_shape(const Op *op, Diagnostic *error, const char *what, Type *type, Ints shape)
{
    REQUIRE(is_vector(type) && ints_equal(shape_of(type), shape),
            "needs %s that is a vector of shape [%s], not %s", what, ints_text(shape),
            type_text(type));
    return true;
}

static bool verify_keeps_element(Op *op, Diagnostic *error)
{
    return verify_same_element(op, error, operand(op, 0)->type, result(op, 0)->type);
}

static bool verify_rearranged(Op *op, Diagnostic *error, Ints shape)
{
    return verify_keeps_element(op, error) &&
           verify_vector_shape(op, error, "a result", result(op, 0)->type, shape);
}

static bool is_scalable_dim(Type *vector, int64_t dim)
{
    return vector->scalable >> dim & 1;
}

/* Otherwise the shapes would fit each other only where vscale is 1. */
static bool verify_scaling(Op *op, Diagnostic *error, bool is_alike)
{
    REQUIRE(is_alike, "cannot turn %s into %s: they differ in their scalable dims",
            type_text(operand(op, 0)->type), type_text(result(op, 0)->type));
    return true;
}

static bool verify_same_scaling(Op *op, Diagnostic *error)
{
    return verify_scaling(op, error,
                          operand(op, 0)->type->scalable == result(op, 0)->type->scalable);
}

bool verify_vector_broadcast(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    int added = to->rank - from->rank;
    bool fits = added >= 0;
    for (int i = 0; fits && i < from->rank; i++)
        fits = (from->shape[i] == 1 && !is_scalable_dim(from, i)) ||
               (from->shape[i] == to->shape[added + i] &&
                is_scalable_dim(from, i) == is_scalable_dim(to, added + i));
    REQUIRE(fits, "cannot stretch %s to %s: its sizes must be 1 or match the result's last ones",
            type_text(from), type_text(to));
    return verify_keeps_element(op, error);
}

bool verify_vector_transpose(Op *op, Diagnostic *error)
{
    Ints shape = shape_of(operand(op, 0)->type), order = attr_ints(op_attr(op, "permutation"));
    REQUIRE(order.count == shape.count && ints_is_permutation(order),
            "needs a permutation of %d dims, not [%s]", shape.count, ints_text(order));
    uint64_t scalable = 0;
    for (int i = 0; i < order.count; i++)
        scalable |= (uint64_t)is_scalable_dim(operand(op, 0)->type, order.at[i]) << i;
    return verify_rearranged(op, error, ints_permuted(shape, order)) &&
           verify_scaling(op, error, scalable == result(op, 0)->type->scalable);
}

bool verify_shape_cast(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    REQUIRE(element_count(from) == element_count(to),
            "cannot reshape %s to %s: they differ in their number of elements", type_text(from),
            type_text(to));
    return verify_keeps_element(op, error) &&
           verify_scaling(op, error,
                          __builtin_popcountll(from->scalable) ==
                              __builtin_popcountll(to->scalable));
}

static int64_t row_bits(Type *vector)
{
    return vector->element->width * (vector->rank ? vector->shape[vector->rank - 1] : 1);
}

bool verify_vector_bitcast(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    bool fits = from->rank == to->rank && row_bits(from) == row_bits(to);
    for (int i = 0; fits && i < from->rank - 1; i++)
        fits = from->shape[i] == to->shape[i];
    REQUIRE(fits, "cannot cast %s to %s: only the last dim may change, and it keeps its bits",
            type_text(from), type_text(to));
    return verify_same_scaling(op, error);
}

static bool verify_position(Op *op, Diagnostic *error, Type *whole, Type *part, bool may_be_unit)
{
    Ints position = attr_ints(op_attr(op, "static_position"));
    REQUIRE(position.count <= whole->rank, "has %d indices for %s", position.count,
            type_text(whole));
    for (int i = 0; i < position.count; i++)
        REQUIRE(position.at[i] == DYNAMIC ||
                    (position.at[i] >= POISON_INDEX && position.at[i] < whole->shape[i]),
                "has the index %lld, outside dim %d of %s", (long long)position.at[i], i,
                type_text(whole));
    Type *expected = indexed_type(whole, position.count);
    REQUIRE(part == expected ||
                (may_be_unit && is_scalar(expected) && part == vector_type(INTS(1), expected)),
            "finds %s at this position, not %s", type_text(expected), type_text(part));
    return true;
}

bool verify_vector_extract(Op *op, Diagnostic *error)
{
    return verify_position(op, error, operand(op, 0)->type, result(op, 0)->type, true);
}

bool verify_vector_insert(Op *op, Diagnostic *error)
{
    return verify_position(op, error, operand(op, 1)->type, operand(op, 0)->type, false);
}

static bool verify_window(Op *op, Diagnostic *error, Type *whole, int stride_count)
{
    REQUIRE(ints_equal(attr_ints(op_attr(op, "strides")), ints_filled(stride_count, 1)),
            "needs %d strides, all of 1", stride_count);
    Window window = strided_window(op);
    for (int i = 0; i < whole->rank; i++)
        REQUIRE(window.offsets.at[i] >= 0 &&
                    window.offsets.at[i] <= whole->shape[i] - window.sizes.at[i],
                "has a slice of size %lld at offset %lld, outside dim %d of %s",
                (long long)window.sizes.at[i], (long long)window.offsets.at[i], i,
                type_text(whole));
    return true;
}

bool verify_strided_extract(Op *op, Diagnostic *error)
{
    Type *whole = operand(op, 0)->type;
    Ints sizes = attr_ints(op_attr(op, "sizes"));
    int given = sizes.count;
    REQUIRE(whole->rank > 0 && given <= whole->rank && op_attr(op, "offsets")->count == given,
            "needs as many offsets as sizes, for at most the dims of %s", type_text(whole));
    for (int i = given; i < whole->rank; i++)
        PUSH(sizes, whole->shape[i]);
    return verify_rearranged(op, error, sizes) && verify_window(op, error, whole, given);
}

bool verify_strided_insert(Op *op, Diagnostic *error)
{
    Type *part = operand(op, 0)->type, *whole = operand(op, 1)->type;
    REQUIRE(part->rank > 0 && part->rank <= whole->rank, "cannot insert %s into %s",
            type_text(part), type_text(whole));
    REQUIRE(op_attr(op, "offsets")->count == whole->rank, "needs an offset for each dim of %s",
            type_text(whole));
    return verify_keeps_element(op, error) && verify_window(op, error, whole, part->rank);
}

static bool verify_element_list(Op *op, Diagnostic *error, Type *vector, Values elements)
{
    REQUIRE(!vector->scalable && elements.count == element_count(vector), "has %d elements for %s",
            elements.count, type_text(vector));
    return verify_types(op, error, "elements", types_of(elements),
                        repeated_type(vector->element, elements.count));
}

bool verify_vector_from_elements(Op *op, Diagnostic *error)
{
    return verify_element_list(op, error, result(op, 0)->type, op_operands(op));
}

bool verify_to_elements(Op *op, Diagnostic *error)
{
    return verify_element_list(op, error, operand(op, 0)->type, op_results(op));
}

bool verify_step(Op *op, Diagnostic *error)
{
    REQUIRE(result(op, 0)->type->rank == 1, "needs a result with one dim");
    return true;
}

static int64_t row_count(Type *vector)
{
    return vector->rank ? vector->shape[0] : 1;
}

bool verify_shuffle(Op *op, Diagnostic *error)
{
    Type *a = operand(op, 0)->type, *b = operand(op, 1)->type, *row = indexed_type(a, 1);
    Ints lanes = attr_ints(op_attr(op, "mask"));
    REQUIRE(a->rank == b->rank && indexed_type(b, 1) == row && !a->scalable && !b->scalable,
            "needs operands of fixed size that differ only in their first dim, not %s and %s",
            type_text(a), type_text(b));
    for (int i = 0; i < lanes.count; i++)
        REQUIRE(lanes.at[i] >= POISON_INDEX && lanes.at[i] < row_count(a) + row_count(b),
                "has the index %lld, outside both operands", (long long)lanes.at[i]);
    Ints shape = INTS(lanes.count);
    PUSH_ALL(shape, shape_of(row));
    return verify_rearranged(op, error, shape);
}

static Ints doubled_shape(Type *half)
{
    Ints shape = half->rank ? ints_copy(shape_of(half)) : ints_filled(1, 1);
    LAST(shape) *= 2;
    return shape;
}

bool verify_interleave(Op *op, Diagnostic *error)
{
    return verify_rearranged(op, error, doubled_shape(operand(op, 0)->type)) &&
           verify_same_scaling(op, error);
}

bool verify_deinterleave(Op *op, Diagnostic *error)
{
    Type *half = result(op, 0)->type;
    REQUIRE(half->rank > 0, "needs results with at least one dim");
    return verify_keeps_element(op, error) &&
           verify_vector_shape(op, error, "a source", operand(op, 0)->type, doubled_shape(half)) &&
           verify_same_scaling(op, error);
}
