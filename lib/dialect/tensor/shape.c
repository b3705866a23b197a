/* Reads the shapes that tensor and memref ops keep in their attributes. */
#include "dialect/tensor/shape.h"

Exprs mixed_exprs(MixedList list)
{
    Exprs exprs = ZEROED(Exprs, list.constants.count);
    for (int i = 0, next = list.first_operand; i < exprs.count; i++)
        exprs.at[i] = list.constants.at[i] == DYNAMIC ? expr_value(operand(list.op, next++))
                                                      : expr_constant(list.constants.at[i]);
    return exprs;
}

int dynamic_count(Ints constants)
{
    int count = 0;
    for (int i = 0; i < constants.count; i++)
        count += constants.at[i] == DYNAMIC;
    return count;
}

MixedList pad_low(const Op *pad)
{
    return (MixedList){pad, attr_ints(op_attr(pad, "static_low")), 1};
}

MixedList pad_high(const Op *pad)
{
    return (MixedList){pad, attr_ints(op_attr(pad, "static_high")), segment_start(pad, 2)};
}

Value *uniform_padding(const Op *pad)
{
    Value *value = operand(op_body(pad)->last, 0);
    return !is_defined_inside(value, pad) || defined_by(value, ARITH_CONSTANT) ? value : NULL;
}

MixedList output_shape(const Op *expand)
{
    return (MixedList){expand, attr_ints(op_attr(expand, "static_output_shape")), 1};
}

DimGroups reassociation_of(const Op *op)
{
    Attr *array = op_attr(op, "reassociation");
    DimGroups groups = ZEROED(DimGroups, array->count);
    for (int i = 0; i < groups.count; i++)
        groups.at[i] = attr_ints(array->items[i]);
    return groups;
}

Attr *reassociation_attr(DimGroups groups)
{
    Attrs items = ZEROED(Attrs, groups.count);
    for (int i = 0; i < groups.count; i++)
        items.at[i] = int_array_attr(groups.at[i]);
    return array_attr(items);
}

Ints collapsed_shape(Ints expanded, DimGroups groups)
{
    Ints shape = ints_filled(groups.count, 1);
    for (int i = 0; i < groups.count; i++) {
        for (int j = 0; j < groups.at[i].count; j++) {
            int64_t size = expanded.at[groups.at[i].at[j]];
            bool is_known = size != DYNAMIC && shape.at[i] != DYNAMIC;
            shape.at[i] = is_known ? size_mul(shape.at[i], size) : DYNAMIC;
        }
    }
    return shape;
}

bool find_kept_dims(Ints sizes, Ints shape, Ints *kept)
{
    *kept = ZEROED(Ints, shape.count);
    int found = 0;
    for (int i = 0; i < sizes.count; i++) {
        if (found < shape.count && sizes.at[i] == shape.at[found])
            kept->at[found++] = i;
        else if (sizes.at[i] != 1)
            return false;
    }
    return found == shape.count;
}

int64_t size_add(int64_t a, int64_t b)
{
    int64_t sum;
    return a == DYNAMIC || b == DYNAMIC || __builtin_add_overflow(a, b, &sum) ? DYNAMIC : sum;
}

int64_t size_mul(int64_t a, int64_t b)
{
    int64_t product;
    if (a == 0 || b == 0)
        return 0;
    return a == DYNAMIC || b == DYNAMIC || __builtin_mul_overflow(a, b, &product) ? DYNAMIC
                                                                                  : product;
}
