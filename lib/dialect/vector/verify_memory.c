/* Checks of the vector ops that read and write tensors and memrefs, and of masks. */
#include "dialect/memref/access.h"
#include "dialect/vector/verify.h"

static bool verify_indices(Op *op, Diagnostic *error, Type *base)
{
    int count = operand_group(op, "indices").count;
    REQUIRE(count == base->rank, "has %d indices for %s", count, type_text(base));
    return true;
}

static Type *accessed_vector(const Op *op)
{
    return has_trait(op, READS) ? result(op, 0)->type : operand_named(op, "value")->type;
}

static bool verify_transfer_map(Op *op, Diagnostic *error, Type *base, int count)
{
    AffineMap *map = op_attr(op, "permutation_map")->map;
    REQUIRE(map->num_dims == base->rank && !map->num_symbols && map->count == count,
            "needs a permutation_map from %d dims to %d", base->rank, count);
    Ints dims = map_dims(map);
    for (int i = 0; i < count; i++) {
        bool broadcasts = expr_is(map->results[i], 0);
        REQUIRE(broadcasts || (dims.at[i] >= 0 && ints_find(dims, dims.at[i]) == i),
                "needs each result of its permutation_map to be a different dim, or 0");
        REQUIRE(!broadcasts || has_trait(op, READS), "cannot broadcast a dim; only a read can");
    }
    REQUIRE(op_attr(op, "in_bounds")->count == count, "needs %d entries in in_bounds", count);
    return true;
}

bool verify_transfer(Op *op, Diagnostic *error)
{
    Type *base = operand_named(op, "base")->type, *vector = accessed_vector(op);
    int count = vector->rank - base->element->rank;
    REQUIRE(count >= 0 && (base->element == vector || base->element == indexed_type(vector, count)),
            "needs %s to be made of the elements of %s; use vector.bitcast to change them",
            type_text(vector), type_text(base));
    if (!verify_indices(op, error, base) || !verify_transfer_map(op, error, base, count))
        return false;
    Value *mask = operand_named(op, "mask");
    if (!mask)
        return true;
    REQUIRE(is_scalar(base->element), "cannot mask the elements of %s", type_text(base));
    return verify_vector_shape(op, error, "a mask", mask->type, mask_shape_of(op));
}

static bool has_contiguous_rows(Type *memref)
{
    Ints strides;
    int64_t offset;
    return memref_strides(memref, &strides, &offset) && (!strides.count || LAST(strides) == 1);
}

static bool verify_access(Op *op, Diagnostic *error, Type *base, Type *vector)
{
    REQUIRE(base->element == vector->element, "needs %s to hold the elements of %s",
            type_text(base), type_text(vector));
    return verify_indices(op, error, base) && verify_alignment(op, error);
}

static bool verify_spans(Op *op, Diagnostic *error, Type *base, Type *vector)
{
    REQUIRE(vector->rank <= base->rank, "needs %s to have no more dims than %s", type_text(vector),
            type_text(base));
    return true;
}

bool verify_plain_access(Op *op, Diagnostic *error)
{
    Type *base = operand_named(op, "base")->type, *vector = accessed_vector(op);
    REQUIRE(element_count(vector) == 1 || has_contiguous_rows(base),
            "needs a last stride of 1 in %s; a vector transfer takes any", type_text(base));
    if (base->element == vector)
        return verify_indices(op, error, base) && verify_alignment(op, error);
    return verify_access(op, error, base, vector) && verify_spans(op, error, base, vector);
}

static bool verify_access_mask(Op *op, Diagnostic *error)
{
    Type *vector = accessed_vector(op);
    REQUIRE(vector->rank > 0, "needs a vector with at least one dim");
    return verify_access(op, error, operand_named(op, "base")->type, vector) &&
           verify_vector_shape(op, error, "a mask", operand_named(op, "mask")->type,
                               shape_of(vector));
}

bool verify_masked_access(Op *op, Diagnostic *error)
{
    Type *base = operand_named(op, "base")->type, *vector = accessed_vector(op);
    /* MLIR lets one element stand for a memref without dims. */
    return verify_access_mask(op, error) &&
           (element_count(vector) == 1 || verify_spans(op, error, base, vector));
}

bool verify_indexed_access(Op *op, Diagnostic *error)
{
    return verify_access_mask(op, error) &&
           verify_vector_shape(op, error, "an index vector", operand_named(op, "lanes")->type,
                               shape_of(accessed_vector(op)));
}

static Ints scalar_shape(Type *memref)
{
    Ints shape = shape_of(memref);
    PUSH_ALL(shape, shape_of(memref->element));
    return shape;
}

static bool is_dense(Type *memref)
{
    Ints strides;
    int64_t offset;
    return has_static_shape(memref) && memref_strides(memref, &strides, &offset) && offset == 0 &&
           ints_equal(strides, dense_strides(shape_of(memref)));
}

bool verify_type_cast(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    REQUIRE(is_dense(from) && is_dense(to), "needs static shapes in the default layout");
    REQUIRE(from->memory_space == to->memory_space, "cannot change the memory space");
    REQUIRE(ints_equal(scalar_shape(from), scalar_shape(to)),
            "needs %s and %s to have the same dims, counting those of their vectors",
            type_text(from), type_text(to));
    return verify_same_element(op, error, from->element, to->element);
}

static bool verify_bound_count(Op *op, Diagnostic *error, int count)
{
    Type *type = result(op, 0)->type;
    REQUIRE(count == (type->rank ? type->rank : 1), "has %d bounds for %s", count, type_text(type));
    return true;
}

bool verify_create_mask(Op *op, Diagnostic *error)
{
    return verify_bound_count(op, error, op->num_operands);
}

bool verify_constant_mask(Op *op, Diagnostic *error)
{
    Type *type = result(op, 0)->type;
    Ints bounds = attr_ints(op_attr(op, "mask_dim_sizes"));
    if (!verify_bound_count(op, error, bounds.count))
        return false;
    for (int i = 0; i < bounds.count; i++) {
        REQUIRE(bounds.at[i] >= 0 && bounds.at[i] <= (type->rank ? type->shape[i] : 1),
                "has the bound %lld, outside dim %d of %s", (long long)bounds.at[i], i,
                type_text(type));
        REQUIRE(!bounds.at[i] == !bounds.at[0], "needs all its bounds to be 0 if one is");
    }
    return true;
}

static bool verify_masked_op(Op *op, Diagnostic *error, Op *masked)
{
    Op *yield = op_body(op)->last;
    REQUIRE(masked->next == yield, "can hold only one op");
    /* Its turn comes later, but its shapes are needed now. */
    if (masked->info->verify && !masked->num_regions && !masked->info->verify(masked, error))
        return false;
    Ints shape = mask_shape_of(masked);
    REQUIRE(shape.count, "cannot mask %s", masked->name);
    bool yields_results = yield->num_operands == masked->num_results;
    for (int i = 0; yields_results && i < yield->num_operands; i++)
        yields_results = operand(yield, i) == result(masked, i);
    REQUIRE(yields_results, "must yield the results of its op");
    return verify_vector_shape(op, error, "a mask", operand(op, 0)->type, shape);
}

bool verify_mask(Op *op, Diagnostic *error)
{
    if (!verify_yielding_body(op, error, 0, NO_TYPES, VECTOR_YIELD, types_of(op_results(op))))
        return false;
    Op *masked = masked_op(op);
    if (masked && !verify_masked_op(op, error, masked))
        return false;
    if (op->num_operands == 1)
        return true;
    REQUIRE(!masked || has_trait(masked, READS), "can have a passthru only round a read");
    return verify_types(op, error, "results", types_of(op_results(op)),
                        TYPES(operand(op, 1)->type));
}
