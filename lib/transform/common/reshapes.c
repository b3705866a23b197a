#include "transform/common/reshapes.h"

#include "dialect/linalg/structured.h"
#include "dialect/memref/layout.h"
#include "transform/common/build_index.h"

DimGroups groups_from(int first, const Value *value)
{
    DimGroups groups = ZEROED(DimGroups, first + 1);
    for (int dim = 0; dim < value->type->rank; dim++)
        PUSH(groups.at[dim < first ? dim : first], dim);
    return groups;
}

/* What `value` is a reshape of, if that is of this kind and has these groups; else NULL. */
static Value *reshaped_from(Value *value, int kind, DimGroups groups)
{
    if (defined_by(value, TENSOR_CAST))
        value = operand(value->op, 0);
    Op *reshape = defined_by(value, kind);
    return reshape && op_attr(reshape, "reassociation") == reassociation_attr(groups)
               ? operand(reshape, 0)
               : NULL;
}

static bool has_sizes(Value *tensor, Exprs sizes)
{
    for (int dim = 0; dim < sizes.count; dim++)
        if (extent_of(tensor, dim) != sizes.at[dim])
            return false;
    return true;
}

Value *build_expand_shape(Builder *at, Value *source, DimGroups groups, Exprs sizes)
{
    if (sizes.count == groups.count)
        return source;
    Value *original = reshaped_from(source, TENSOR_COLLAPSE_SHAPE, groups);
    if (original && has_sizes(original, sizes))
        return original;
    if (defined_by(source, TENSOR_EMPTY))
        return build_empty(at, sizes, source->type->element);
    Ints shape = static_values(sizes);
    Values operands = VALUES(
        build_shaped_cast(at, source, with_shape(source->type, collapsed_shape(shape, groups))));
    build_mixed(at, sizes, &operands);
    return build_value(at, TENSOR_EXPAND_SHAPE, operands, with_shape(source->type, shape),
                       ATTRS({"reassociation", reassociation_attr(groups)},
                             {"static_output_shape", dense_array_attr(64, shape)}));
}

Value *build_collapse_shape(Builder *at, Value *source, DimGroups groups)
{
    if (source->type->rank == groups.count)
        return source;
    Value *original = reshaped_from(source, TENSOR_EXPAND_SHAPE, groups);
    if (original)
        return original;
    Type *type = collapsed_type(source->type, groups);
    if (defined_by(source, TENSOR_EMPTY) && has_static_shape(type))
        return build_empty(at, constant_exprs(shape_of(type)), type->element);
    return build_value(at, is_tensor(type) ? TENSOR_COLLAPSE_SHAPE : MEMREF_COLLAPSE_SHAPE,
                       VALUES(source), type, ATTRS({"reassociation", reassociation_attr(groups)}));
}

Value *build_transposed_tensor(Builder *at, Value *source, Ints order)
{
    /* linalg.transpose wants the very same sizes on both sides. */
    Type *exact = with_shape(source->type, static_values(extents_of(source)));
    source = build_shaped_cast(at, source, exact);
    Exprs sizes = map_apply(projection_map(order.count, order), extents_of(source));
    return build_transpose(at, source, build_empty(at, sizes, exact->element), order);
}
