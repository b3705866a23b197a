#include "dialect/vector/shapes.h"

#include "dialect/vector/build.h"

Window strided_window(const Op *op)
{
    Ints offsets = attr_ints(op_attr(op, "offsets"));
    Type *result_type = result(op, 0)->type;
    if (op->kind == VECTOR_EXTRACT_STRIDED_SLICE) {
        while (offsets.count < result_type->rank)
            PUSH(offsets, 0);
        return (Window){offsets, shape_of(result_type)};
    }
    Ints part = shape_of(operand(op, 0)->type);
    Ints sizes = ints_filled(result_type->rank - part.count, 1);
    PUSH_ALL(sizes, part);
    return (Window){offsets, sizes};
}

bool has_static_position(const Op *op)
{
    Ints position = attr_ints(op_attr(op, "static_position"));
    return ints_find(position, DYNAMIC) < 0 && ints_find(position, POISON_INDEX) < 0;
}

Type *indexed_type(Type *vector, int count)
{
    if (count >= vector->rank)
        return vector->element;
    struct TypeData rest = *vector;
    rest.rank -= count;
    rest.shape += count;
    rest.scalable >>= count;
    return type_intern(rest);
}

AffineMap *contraction_map(const Op *contract, int index)
{
    return op_attr(contract, "indexing_maps")->items[index]->map;
}

Ints contraction_sizes(const Op *contract)
{
    Ints sizes = ints_filled(contraction_map(contract, 0)->num_dims, 0);
    for (int side = 0; side < 2; side++) {
        Ints loops = map_dims(contraction_map(contract, side));
        for (int i = 0; i < loops.count; i++)
            sizes.at[loops.at[i]] = operand(contract, side)->type->shape[i];
    }
    return sizes;
}

bool contraction_reduces(const Op *contract, int loop)
{
    return op_attr(contract, "iterator_types")->items[loop] ==
           enum_attr("vector.iterator_type", "reduction");
}

Ints transfer_mask_shape(AffineMap *map, Type *vector)
{
    Ints shape = {0};
    for (int dim = 0; dim < map->num_dims; dim++)
        if (map_find_dim(map, dim) >= 0)
            PUSH(shape, vector->shape[map_find_dim(map, dim)]);
    return shape.count ? shape : ints_filled(1, 1);
}

Ints mask_shape_of(const Op *op)
{
    switch (op->kind) {
    case VECTOR_TRANSFER_READ:
    case VECTOR_TRANSFER_WRITE: {
        Transfer transfer = transfer_of(op);
        return transfer_mask_shape(transfer.map, transfer.type);
    }
    case VECTOR_CONTRACT:
        return contraction_sizes(op);
    case VECTOR_REDUCTION:
    case VECTOR_MULTI_REDUCTION:
        return shape_of(operand(op, 0)->type);
    case VECTOR_OUTERPRODUCT:
    case VECTOR_GATHER:
        return shape_of(result(op, 0)->type);
    default:
        return (Ints){0};
    }
}

Op *masked_op(const Op *mask)
{
    Block *body = op_body(mask);
    return body->first != body->last ? body->first : NULL;
}
