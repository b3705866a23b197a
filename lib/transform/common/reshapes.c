#include "transform/common/reshapes.h"

#include "transform/common/build_index.h"

Value *build_collapse_shape(Builder *at, Value *source, DimGroups groups)
{
    if (groups.count == source->type->rank)
        return source;
    Type *type = with_shape(source->type, collapsed_shape(shape_of(source->type), groups));
    return build_value(at, TENSOR_COLLAPSE_SHAPE, VALUES(source), type,
                       ATTRS({"reassociation", reassociation_attr(groups)}));
}

Value *build_expand_shape(Builder *at, Value *source, DimGroups groups, Exprs sizes)
{
    if (sizes.count == source->type->rank)
        return source;
    /* A dim is dynamic exactly where a dim of its group is. */
    Type *collapsed = with_shape(source->type, collapsed_shape(static_values(sizes), groups));
    Values operands = VALUES(build_shaped_cast(at, source, collapsed));
    Ints shape = build_mixed(at, sizes, &operands);
    return build_value(at, TENSOR_EXPAND_SHAPE, operands, with_shape(source->type, shape),
                       ATTRS({"reassociation", reassociation_attr(groups)},
                             {"static_output_shape", dense_array_attr(64, shape)}));
}
