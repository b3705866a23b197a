/* Checks of the vector ops that combine elements. */
#include "dialect/vector/verify.h"

#include "dialect/arith/combiner.h"
#include "dialect/arith/rows.h"
#include "ir/capacity.h"

static bool verify_kind(Op *op, Diagnostic *error)
{
    Type *element = element_of(result(op, 0)->type);
    OpKind combiner = combiner_for(op_attr(op, "kind"), element);
    REQUIRE(takes_floats(combiner) == is_float(element), "cannot combine %s with <%s>",
            type_text(element), combiner_word(combiner));
    return true;
}

/* A reduction of every dim gives a scalar, never a vector without dims. */
static bool verify_reduced_shape(Op *op, Diagnostic *error, Ints shape)
{
    Type *type = result(op, 0)->type;
    if (shape.count)
        return verify_vector_shape(op, error, "a result", type, shape);
    REQUIRE(is_scalar(type), "needs a scalar result, not %s", type_text(type));
    return true;
}

static bool verify_contraction_maps(Op *op, Diagnostic *error)
{
    int loops = op_attr(op, "iterator_types")->count;
    REQUIRE(loops <= MAX_RANK, "has %d loops; the most is %d", loops, MAX_RANK);
    REQUIRE(op_attr(op, "indexing_maps")->count == 3, "needs three indexing maps");
    for (int i = 0; i < 3; i++) {
        AffineMap *map = contraction_map(op, i);
        Type *type = operand(op, i)->type;
        REQUIRE(map->num_dims == loops && !map->num_symbols && map->count == type->rank &&
                    map_is_projected_permutation(map),
                "needs indexing map %d to pick a different one of %d loops for each dim of %s", i,
                loops, type_text(type));
    }
    return true;
}

static bool verify_contraction_loops(Op *op, Diagnostic *error)
{
    bool contracts = false;
    for (int loop = 0; loop < contraction_map(op, 0)->num_dims; loop++) {
        bool in_lhs = map_uses_dim(contraction_map(op, 0), loop);
        bool in_rhs = map_uses_dim(contraction_map(op, 1), loop);
        bool reduces = contraction_reduces(op, loop);
        REQUIRE(in_lhs || in_rhs, "has loop %d in neither factor", loop);
        REQUIRE(reduces != map_uses_dim(contraction_map(op, 2), loop),
                "needs its accumulator to have the parallel loops and no other, unlike loop %d",
                loop);
        contracts |= reduces && in_lhs && in_rhs;
    }
    REQUIRE(contracts, "needs a reduction loop that both factors have");
    return true;
}

static Ints contraction_shape(const Op *op, int index)
{
    return ints_permuted(contraction_sizes(op), map_dims(contraction_map(op, index)));
}

bool verify_vector_contract(Op *op, Diagnostic *error)
{
    Type *lhs = operand(op, 0)->type;
    return verify_same_element(op, error, lhs, operand(op, 1)->type) &&
           verify_contraction_maps(op, error) && verify_contraction_loops(op, error) &&
           verify_vector_shape(op, error, "a left factor", lhs, contraction_shape(op, 0)) &&
           verify_reduced_shape(op, error, contraction_shape(op, 2)) && verify_kind(op, error);
}

bool verify_outerproduct(Op *op, Diagnostic *error)
{
    Type *lhs = operand(op, 0)->type, *rhs = operand(op, 1)->type, *type = result(op, 0)->type;
    REQUIRE(lhs->rank == 1 && (is_scalar(rhs) || rhs->rank == 1),
            "needs a vector with one dim, then another or a scalar");
    Ints shape = shape_of(lhs);
    PUSH_ALL(shape, shape_of(rhs));
    return verify_same_element(op, error, lhs, rhs) && verify_same_element(op, error, lhs, type) &&
           verify_vector_shape(op, error, "a result", type, shape) && verify_kind(op, error);
}

bool verify_vector_reduction(Op *op, Diagnostic *error)
{
    REQUIRE(operand(op, 0)->type->rank <= 1, "reduces one dim; use vector.multi_reduction for %s",
            type_text(operand(op, 0)->type));
    return verify_kind(op, error);
}

static bool verify_reduced_dims(Op *op, Diagnostic *error, Ints dims, Ints *kept)
{
    Type *source = operand(op, 0)->type;
    for (int dim = 0; dim < source->rank; dim++)
        if (ints_find(dims, dim) < 0)
            PUSH(*kept, source->shape[dim]);
    REQUIRE(source->rank > 0 && kept->count + dims.count == source->rank,
            "needs different dims of %s to reduce, not [%s]", type_text(source), ints_text(dims));
    return verify_same_element(op, error, source, operand(op, 1)->type);
}

bool verify_multi_reduction(Op *op, Diagnostic *error)
{
    Ints kept = {0};
    return verify_reduced_dims(op, error, attr_ints(op_attr(op, "reduction_dims")), &kept) &&
           verify_reduced_shape(op, error, kept) && verify_kind(op, error);
}

bool verify_scan(Op *op, Diagnostic *error)
{
    Ints kept = {0};
    return verify_reduced_dims(op, error, INTS(attr_int(op_attr(op, "reduction_dim"))), &kept) &&
           verify_vector_shape(op, error, "an initial value", operand(op, 1)->type, kept) &&
           verify_kind(op, error);
}
