/* Infers the strides and offsets of views, exactly as MLIR's verifier expects them. */
#include "dialect/memref/layout.h"

bool find_layout(Type *memref, Layout *layout)
{
    if (!memref_strides(memref, &layout->strides, &layout->offset))
        return false;
    /* MLIR does not count on the strides outside a dim of size 0. */
    for (int i = 0; i < memref->rank && has_identity_layout(memref); i++)
        if (layout->strides.at[i] == 0)
            layout->strides.at[i] = DYNAMIC;
    return true;
}

static Layout layout_of(Type *memref)
{
    Layout layout = {0};
    find_layout(memref, &layout);
    return layout;
}

static Type *view_type(Type *source, Ints shape, Ints strides, int64_t offset)
{
    struct TypeData data = *with_shape(source, shape);
    data.layout = strided_attr(strides, offset);
    return type_intern(data);
}

bool has_identity_layout(Type *memref)
{
    Attr *layout = memref->layout;
    if (layout && layout->kind == ATTR_STRIDED)
        return layout == strided_attr(INTS(1), 0);
    return !layout || (layout->kind == ATTR_AFFINE_MAP && map_is_identity(layout->map));
}

static Layout subview_layout(Type *source, Ints offsets, Ints steps)
{
    Layout whole = layout_of(source), part = {ZEROED(Ints, source->rank), whole.offset};
    for (int i = 0; i < source->rank; i++) {
        part.offset = size_add(part.offset, size_mul(offsets.at[i], whole.strides.at[i]));
        part.strides.at[i] = size_mul(whole.strides.at[i], steps.at[i]);
    }
    return part;
}

Type *subview_type(Type *source, Ints offsets, Ints sizes, Ints strides, Ints kept)
{
    Layout part = subview_layout(source, offsets, strides);
    return view_type(source, ints_permuted(sizes, kept), ints_permuted(part.strides, kept),
                     part.offset);
}

bool find_subview_dims(const Op *subview, Ints *kept)
{
    Type *type = result(subview, 0)->type;
    Ints sizes = attr_ints(op_attr(subview, "static_sizes"));
    Layout full =
        subview_layout(operand(subview, 0)->type, attr_ints(op_attr(subview, "static_offsets")),
                       attr_ints(op_attr(subview, "static_strides")));
    Layout given = layout_of(type);
    *kept = ZEROED(Ints, type->rank);
    int found = 0;
    for (int i = 0; i < sizes.count; i++) {
        if (found < type->rank && sizes.at[i] == type->shape[found] &&
            full.strides.at[i] == given.strides.at[found])
            kept->at[found++] = i;
        else if (sizes.at[i] != 1)
            return false;
    }
    return found == type->rank && full.offset == given.offset;
}

Type *transposed_type(Type *source, Ints permutation)
{
    Layout layout = layout_of(source);
    return view_type(source, ints_permuted(shape_of(source), permutation),
                     ints_permuted(layout.strides, permutation), layout.offset);
}

Type *expanded_type(Type *source, DimGroups groups, Ints shape)
{
    if (is_tensor(source) || has_identity_layout(source))
        return with_shape(source, shape);
    Layout layout = layout_of(source);
    Ints strides = ints_filled(shape.count, 1);
    for (int i = 0; i < groups.count; i++) {
        int64_t stride = layout.strides.at[i];
        for (int j = groups.at[i].count - 1; j >= 0; j--) {
            int64_t dim = groups.at[i].at[j];
            strides.at[dim] = stride;
            stride = size_mul(stride, shape.at[dim]);
        }
    }
    return view_type(source, shape, strides, layout.offset);
}

/* That of the innermost dim that is not of size 1, which is unknown if its size is. */
static int64_t group_stride(Type *source, Ints strides, Ints group)
{
    int last = group.count - 1;
    while (last > 0 && source->shape[group.at[last]] == 1)
        last--;
    return last > 0 && source->shape[group.at[last]] == DYNAMIC ? DYNAMIC
                                                                : strides.at[group.at[last]];
}

static bool may_be_contiguous(Type *source, Ints strides, Ints group, int64_t stride)
{
    for (int j = group.count - 1; j > 0; j--) {
        int64_t outer = group.at[j - 1];
        stride = size_mul(stride, source->shape[group.at[j]]);
        if (source->shape[outer] != 1 && !sizes_compatible(stride, strides.at[outer]))
            return false;
    }
    return true;
}

Type *collapsed_type(Type *source, DimGroups groups)
{
    Ints shape = collapsed_shape(shape_of(source), groups);
    if (is_tensor(source) || has_identity_layout(source))
        return with_shape(source, shape);
    Layout layout = layout_of(source);
    Ints strides = ZEROED(Ints, groups.count);
    for (int i = 0; i < groups.count; i++) {
        strides.at[i] = group_stride(source, layout.strides, groups.at[i]);
        if (!may_be_contiguous(source, layout.strides, groups.at[i], strides.at[i]))
            return NULL;
    }
    return view_type(source, shape, strides, layout.offset);
}
