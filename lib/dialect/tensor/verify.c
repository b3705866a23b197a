/* Checks on shapes that are the same for tensors and memrefs. */
#include "dialect/tensor/verify.h"

#include <inttypes.h>

bool verify_same_element(const Op *op, Diagnostic *error, Type *a, Type *b)
{
    REQUIRE(element_of(a) == element_of(b), "needs one element type, but has %s and %s",
            type_text(a), type_text(b));
    return true;
}

bool verify_same_contents(const Op *op, Diagnostic *error, Type *a, Type *b)
{
    REQUIRE(shapes_compatible(a, b), "needs shapes that agree, but has %s and %s", type_text(a),
            type_text(b));
    return verify_same_element(op, error, a, b);
}

bool verify_dynamic_sizes(const Op *op, Diagnostic *error, int count)
{
    Type *type = result(op, 0)->type;
    REQUIRE(count == dynamic_dim_count(type), "needs a size for each '?' of %s, but is given %d",
            type_text(type), count);
    return true;
}

bool verify_dim_list(const Op *op, Diagnostic *error, const char *name, int rank)
{
    Ints dims = attr_ints(op_attr(op, name));
    for (int i = 0; i < dims.count; i++) {
        REQUIRE(dims.at[i] >= 0 && dims.at[i] < rank,
                "has dim %" PRId64 " in %s, but the rank is %d", dims.at[i], name, rank);
        REQUIRE(ints_find(dims, dims.at[i]) == i, "has dim %" PRId64 " twice in %s", dims.at[i],
                name);
    }
    return true;
}

static bool verify_slice_dim(const Op *op, Diagnostic *error, Type *whole, int dim, int64_t offset,
                             int64_t size, int64_t stride)
{
    REQUIRE(offset >= 0 || offset == DYNAMIC, "has a negative offset in dim %d", dim);
    REQUIRE(size >= 0 || size == DYNAMIC, "has a negative size in dim %d", dim);
    if (whole->shape[dim] == DYNAMIC || offset == DYNAMIC)
        return true;
    int64_t last = offset;
    if (size != DYNAMIC && stride != DYNAMIC && offset < whole->shape[dim]) {
        last = size_add(offset, size_mul(size - 1, stride));
        REQUIRE(last != DYNAMIC, "has a size and stride in dim %d that overflow", dim);
    }
    REQUIRE(last < whole->shape[dim], "reaches index %" PRId64 " of dim %d, past the end of %s",
            last, dim, type_text(whole));
    return true;
}

bool verify_slice_bounds(const Op *op, Diagnostic *error, Type *whole)
{
    Ints offsets = attr_ints(op_attr(op, "static_offsets"));
    Ints sizes = attr_ints(op_attr(op, "static_sizes"));
    Ints strides = attr_ints(op_attr(op, "static_strides"));
    REQUIRE(offsets.count == whole->rank && sizes.count == whole->rank &&
                strides.count == whole->rank,
            "needs %d offsets, sizes and strides for %s, but has %d, %d and %d", whole->rank,
            type_text(whole), offsets.count, sizes.count, strides.count);
    for (int i = 0; i < whole->rank; i++)
        if (!verify_slice_dim(op, error, whole, i, offsets.at[i], sizes.at[i], strides.at[i]))
            return false;
    return true;
}

bool verify_element_access(Op *op, Diagnostic *error)
{
    bool stores =
        op->kind == TENSOR_INSERT || op->kind == MEMREF_STORE || op->kind == MEMREF_ATOMIC_RMW;
    Type *type = operand(op, stores)->type;
    int count = op->num_operands - stores - 1;
    REQUIRE(count == type->rank, "needs an index for each dim of %s, but is given %d",
            type_text(type), count);
    return true;
}

bool verify_dim(Op *op, Diagnostic *error)
{
    REQUIRE(operand(op, 0)->type->rank != 0, "is given %s, which has no dims",
            type_text(operand(op, 0)->type));
    return true;
}

static bool groups_cover(DimGroups groups, int rank)
{
    int next = 0;
    for (int i = 0; i < groups.count; i++) {
        if (!groups.at[i].count)
            return false;
        for (int j = 0; j < groups.at[i].count; j++)
            if (groups.at[i].at[j] != next++)
                return false;
    }
    return next == rank || !groups.count;
}

static bool verify_output_shape(const Op *op, Diagnostic *error, Type *expanded)
{
    Ints sizes = output_shape(op).constants;
    REQUIRE(sizes.count == expanded->rank, "needs a size in output_shape for each dim of %s",
            type_text(expanded));
    for (int i = 0; i < sizes.count; i++)
        REQUIRE(sizes_compatible(sizes.at[i], expanded->shape[i]) &&
                    (sizes.at[i] >= 0 || sizes.at[i] == DYNAMIC),
                "has %" PRId64 " in output_shape for dim %d of %s", sizes.at[i], i,
                type_text(expanded));
    return true;
}

bool verify_reassociation(Op *op, Diagnostic *error)
{
    bool expands = op->kind == TENSOR_EXPAND_SHAPE || op->kind == MEMREF_EXPAND_SHAPE;
    Type *source = operand(op, 0)->type, *target = result(op, 0)->type;
    Type *expanded = expands ? target : source, *collapsed = expands ? source : target;
    DimGroups groups = reassociation_of(op);
    REQUIRE(groups.count == collapsed->rank, "needs a group for each dim of %s, but has %d",
            type_text(collapsed), groups.count);
    REQUIRE(groups_cover(groups, expanded->rank),
            "needs groups that list every dim of %s once, in order", type_text(expanded));
    for (int i = 0; i < expanded->rank && !groups.count; i++)
        REQUIRE(expanded->shape[i] == 1, "pairs rank 0 with %s, whose sizes are not all 1",
                type_text(expanded));
    Ints shape = collapsed_shape(shape_of(expanded), groups);
    REQUIRE(ints_equal(shape, shape_of(collapsed)), "groups %s into %s, not %s",
            type_text(expanded), type_text(with_shape(expanded, shape)), type_text(collapsed));
    return verify_same_element(op, error, source, target) &&
           (!expands || verify_output_shape(op, error, expanded));
}

bool verify_reshape(Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type, *shape = operand(op, 1)->type;
    Type *target = result(op, 0)->type;
    REQUIRE(shape->rank == 1, "needs a shape of rank 1, not %s", type_text(shape));
    REQUIRE(target->rank == UNRANKED || shape->shape[0] == target->rank,
            "needs a shape of %d sizes for %s, not %s", target->rank, type_text(target),
            type_text(shape));
    REQUIRE(!is_tensor(source) || !has_static_shape(source) || !has_static_shape(target) ||
                element_count(source) == element_count(target),
            "cannot change the number of elements, as from %s to %s", type_text(source),
            type_text(target));
    return verify_same_element(op, error, source, target);
}
