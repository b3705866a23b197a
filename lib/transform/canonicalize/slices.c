/* Slices and casts. Sizes that have become known move into the types, and casts move outward. */
#include "analysis/bounds.h"
#include "transform/canonicalize/patterns.h"
#include "transform/common/build_index.h"

static bool says_no_more(Ints general, Ints specific)
{
    for (int i = 0; i < general.count; i++)
        if (general.at[i] != DYNAMIC && general.at[i] != specific.at[i])
            return false;
    return true;
}

static bool refines(Type *specific, Type *general)
{
    if (specific->rank != general->rank || specific->rank == UNRANKED ||
        !says_no_more(shape_of(general), shape_of(specific)))
        return false;
    if (is_tensor(general))
        return !specific->layout && !general->layout;
    Ints general_strides, specific_strides;
    int64_t general_offset, specific_offset;
    return memref_strides(general, &general_strides, &general_offset) &&
           memref_strides(specific, &specific_strides, &specific_offset) &&
           (general->layout || !specific->layout) &&
           says_no_more(general_strides, specific_strides) &&
           says_no_more(INTS(general_offset), INTS(specific_offset));
}

Value *without_cast(Value *value)
{
    bool is_cast = defined_by(value, TENSOR_CAST) || defined_by(value, MEMREF_CAST);
    return is_cast && refines(operand(value->op, 0)->type, value->type) ? operand(value->op, 0)
                                                                        : value;
}

bool replace_by_refined(Op *op, Values values)
{
    Values cast = ZEROED(Values, values.count);
    for (int i = 0; i < values.count; i++) {
        if (!values.at[i]->name && values.at[i]->op)
            values.at[i]->name = result(op, i)->name;
        cast.at[i] = build_shaped_cast(builder_before(op), values.at[i], result(op, i)->type);
    }
    replace_op(op, cast);
    return true;
}

bool simplify_cast(Op *op)
{
    Value *source = without_cast(operand(op, 0));
    Type *type = result(op, 0)->type;
    if (source->type == type) {
        replace_op(op, VALUES(source));
        return true;
    }
    if (source == operand(op, 0) || !refines(source->type, type))
        return false;
    set_operand(op, 0, source);
    return true;
}

static Exprs simplified(Exprs exprs)
{
    Exprs simple = ZEROED(Exprs, exprs.count);
    for (int i = 0; i < exprs.count; i++)
        simple.at[i] = index_simplify(exprs.at[i]);
    return simple;
}

static bool has_negative(Ints list)
{
    for (int i = 0; i < list.count; i++)
        if (list.at[i] != DYNAMIC && list.at[i] < 0)
            return true;
    return false;
}

bool simplify_empty(Op *op)
{
    Type *type = result(op, 0)->type;
    if (!op->num_operands || type->layout)
        return false;
    Exprs sizes = simplified(extents_of(result(op, 0)));
    Ints shape = static_values(sizes);
    if (ints_equal(shape, shape_of(type)) || has_negative(shape) ||
        ints_product(shape) == INT64_MAX)
        return false;
    return replace_by_refined(op, VALUES(build_empty(builder_before(op), sizes, type->element)));
}

static bool has_new_constants(const Op *op, Slice slice)
{
    return !ints_equal(static_values(slice.offsets), attr_ints(op_attr(op, "static_offsets"))) ||
           !ints_equal(static_values(slice.sizes), attr_ints(op_attr(op, "static_sizes"))) ||
           !ints_equal(static_values(slice.strides), attr_ints(op_attr(op, "static_strides")));
}

/* In code that never runs a slice may be out of range; as constants that would not verify. */
static bool is_in_range(Slice slice, Type *whole)
{
    Ints offsets = static_values(slice.offsets), sizes = static_values(slice.sizes),
         strides = static_values(slice.strides);
    if (has_negative(offsets) || has_negative(sizes) || has_negative(strides) ||
        ints_find(strides, 0) >= 0)
        return false;
    for (int i = 0; i < sizes.count; i++) {
        if (whole->shape[i] == DYNAMIC || offsets.at[i] == DYNAMIC)
            continue;
        double span = sizes.at[i] == DYNAMIC || strides.at[i] == DYNAMIC || !sizes.at[i]
                          ? 0
                          : (double)(sizes.at[i] - 1) * (double)strides.at[i];
        if ((double)offsets.at[i] + span >= (double)whole->shape[i])
            return false;
    }
    return true;
}

bool simplify_extract_slice(Op *op)
{
    Value *source = without_cast(operand(op, 0));
    Type *type = result(op, 0)->type;
    Slice slice = slice_of(op);
    if (is_tensor(type) && (type->layout || source->type->layout))
        return false;
    Op *insert = defined_by(source, TENSOR_INSERT_SLICE);
    if (insert && operand(insert, 0)->type == type && slices_equal(slice_of(insert), slice))
        return replace_by_refined(op, VALUES(operand(insert, 0)));
    Op *outer = defined_by(source, op->kind);
    /* A slice that is updated and put back stays on its own source, so that this is in place. */
    bool is_read_only = true;
    for (Use *use = outer && is_tensor(type) ? source->uses : NULL; use; use = use->next)
        is_read_only &= use->user->kind == op->kind;
    if (outer && is_read_only && operand(outer, 0)->type->rank == source->type->rank) {
        slice = slice_compose(slice_of(outer), slice);
        source = operand(outer, 0);
    }
    bool is_whole = type->rank == source->type->rank && slices_equal(slice, whole_slice(source));
    bool improves = is_whole || source != operand(op, 0) || has_new_constants(op, slice);
    if (!improves || (!is_whole && !is_in_range(slice, source->type)))
        return false;
    return replace_by_refined(
        op, VALUES(build_reduced_slice(builder_before(op), source, slice, kept_dims(op))));
}

bool simplify_insert_slice(Op *op)
{
    Value *part = operand(op, 0), *into = without_cast(operand(op, 1));
    Slice slice = slice_of(op);
    Op *extract = defined_by(without_cast(part), TENSOR_EXTRACT_SLICE);
    if (extract && without_cast(operand(extract, 0)) == into &&
        slices_equal(slice_of(extract), slice))
        return replace_by_refined(op, VALUES(into));
    Op *earlier = defined_by(into, TENSOR_INSERT_SLICE);
    if (earlier && has_one_use(into) && slices_equal(slice_of(earlier), slice))
        into = operand(earlier, 1);
    bool is_whole = part->type->rank == into->type->rank && slices_equal(slice, whole_slice(into));
    bool improves = is_whole || into != operand(op, 1) || has_new_constants(op, slice);
    Ints part_sizes = ints_permuted(static_values(slice.sizes), kept_dims(op));
    if (!improves || into->type->layout || part->type->layout ||
        !says_no_more(shape_of(part->type), part_sizes) ||
        (!is_whole && !is_in_range(slice, into->type)))
        return false;
    /* From a type with dynamic sizes, the builder could not tell which dims of size 1 it has. */
    Builder *at = builder_before(op);
    part = build_shaped_cast(at, part, with_shape(part->type, part_sizes));
    return replace_by_refined(op, VALUES(build_insert_slice(at, part, into, slice)));
}

bool simplify_structured(Op *op)
{
    int first = 0;
    while (first < op->num_operands && without_cast(operand(op, first)) == operand(op, first))
        first++;
    if (first == op->num_operands)
        return false;
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = without_cast(operands.at[i]);
    Values inits = {operands.at + operands.count - op->num_results, op->num_results, 0};
    Op *refined = build_clone_with(builder_before(op), op, operands, types_of(inits));
    if (!op->info->verify || op->info->verify(refined, &(Diagnostic){0}))
        return replace_by_refined(op, op_results(refined));
    erase_op(refined);
    return false;
}
