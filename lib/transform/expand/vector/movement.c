/* The vector ops that make lanes or move them about. */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "support/integer.h"
#include "transform/expand/vector/lanes.h"

static Values one_value(Value *value)
{
    Values values = {0};
    PUSH(values, value);
    return values;
}

static Exprs sizes_of(const Value *vector)
{
    return constant_exprs(shape_of(vector->type));
}

static Value *broadcast_lane(Lanes *lanes, Value *of, Exprs position)
{
    Value *source = operand(of->op, 0);
    Exprs from = exprs_copy(last_of(position, source->type->rank));
    for (int i = 0; i < from.count; i++)
        if (source->type->shape[i] == 1)
            from.at[i] = expr_constant(0);
    return lane(lanes, source, from);
}

static Value *transpose_lane(Lanes *lanes, Value *of, Exprs position)
{
    Ints permutation = attr_ints(op_attr(of->op, "permutation"));
    Exprs from = ZEROED(Exprs, position.count);
    for (int i = 0; i < position.count; i++)
        from.at[permutation.at[i]] = position.at[i];
    return lane(lanes, operand(of->op, 0), from);
}

static Value *shape_cast_lane(Lanes *lanes, Value *of, Exprs position)
{
    Expr *linear = linearized(position, sizes_of(of));
    return lane(lanes, operand(of->op, 0), delinearized(linear, sizes_of(operand(of->op, 0))));
}

/* A position out of range gives poison, so any lane will do, but no memory outside the vector. */
static Exprs part_position(const Op *op, int first_dynamic, Type *whole, Exprs within)
{
    Exprs position = exprs_copy(mixed_list(op, "static_position", first_dynamic));
    for (int i = 0; i < position.count; i++) {
        Expr *capped = expr_min(position.at[i], expr_constant(whole->shape[i] - 1));
        position.at[i] = index_simplify(expr_max(capped, expr_constant(0)));
    }
    while (position.count + within.count < whole->rank)
        PUSH(position, expr_constant(0));
    within = last_of(within, whole->rank - position.count);
    PUSH_ALL(position, within);
    return position;
}

static Value *extract_lane(Lanes *lanes, Value *of, Exprs position)
{
    return lane(lanes, operand(of->op, 0),
                part_position(of->op, 1, operand(of->op, 0)->type, position));
}

/* `position` counts the last dims; the offsets, the first. */
static Exprs strided_position(const Op *op, int rank, Exprs position)
{
    Ints offsets = attr_ints(op_attr(op, "offsets"));
    Exprs shifted = ZEROED(Exprs, rank);
    for (int i = 0, leading = rank - position.count; i < rank; i++)
        shifted.at[i] = expr_plus(i < leading ? expr_constant(0) : position.at[i - leading],
                                  i < offsets.count ? offsets.at[i] : 0);
    return shifted;
}

static Value *strided_extract_lane(Lanes *lanes, Value *of, Exprs position)
{
    return lane(lanes, operand(of->op, 0), strided_position(of->op, position.count, position));
}

static Values build_insertion(Lanes *lanes, const Op *op)
{
    Value *part = operand(op, 0), *whole = as_tensor(lanes, operand(op, 1));
    LaneLoops loops = open_lanes(lanes, shape_of(part->type), VALUES(whole));
    Exprs from = loops.nest.position;
    Exprs to = op->kind == VECTOR_INSERT ? part_position(op, 2, whole->type, from)
                                         : strided_position(op, whole->type->rank, from);
    Value *element = lane(lanes, part, from);
    Value *updated = store_lane(lanes, element, loops.nest.carried.at[0], to);
    return close_lanes(lanes, &loops, VALUES(updated));
}

static Type *result_tensor(const Op *op)
{
    return tensor_type(shape_of(result(op, 0)->type), result(op, 0)->type->element);
}

static Values build_from_elements(Lanes *lanes, const Op *op)
{
    return op_results(
        build(lanes->at, TENSOR_FROM_ELEMENTS, op_operands(op), TYPES(result_tensor(op)), NULL));
}

static Value *to_elements_lane(Lanes *lanes, Value *of, Exprs position)
{
    (void)position;
    Value *source = operand(of->op, 0);
    return lane(lanes, source, delinearized(expr_constant(of->index), sizes_of(source)));
}

static Values build_constant_lanes(Lanes *lanes, const Op *op)
{
    Attr *value = op->kind == UB_POISON ? NULL : op_attr(op, "value");
    Bits bits = 0;
    if (value && !attr_is_splat(value, &bits))
        return one_value(build_constant(lanes->at, retyped_elements(value, result_tensor(op))));
    Value *scalar = build_any_constant(lanes->at, result(op, 0)->type->element, bits);
    return one_value(build_fill(lanes->at, scalar, build_empty_like(lanes, result(op, 0)->type)));
}

/* Row `row` of `source`, of which a 0-d vector has one. */
static Value *row_lane(Lanes *lanes, Value *source, Expr *row, Exprs position)
{
    position = exprs_copy(position);
    position.at[0] = row;
    return lane(lanes, source, last_of(position, source->type->rank));
}

static Value *shuffle_lane(Lanes *lanes, Value *of, Exprs position)
{
    Value *first = operand(of->op, 0);
    Ints rows = ints_copy(attr_ints(op_attr(of->op, "mask")));
    for (int i = 0; i < rows.count; i++)
        rows.at[i] = max_int(rows.at[i], 0);
    Attr *table = elements_attr(tensor_type(INTS(rows.count), index_type()), rows.at);
    Value *choices = named(build_constant(lanes->outside, table), "shuffle");
    Expr *row = expr_value(lane(lanes, choices, EXPRS(position.at[0])));
    Expr *count = expr_constant(first->type->rank ? first->type->shape[0] : 1);

    Value *is_first = compare_indices(lanes, CMPI_SLT, row, count);
    Value *a = row_lane(lanes, first, expr_min(row, expr_plus(count, -1)), position);
    Value *b = row_lane(lanes, operand(of->op, 1), expr_max(expr_sub(row, count), expr_constant(0)),
                        position);
    return build_select(lanes->at, is_first, a, b);
}

static Value *interleave_lane(Lanes *lanes, Value *of, Exprs position)
{
    Expr *two = expr_constant(2), *parity = expr_binary(EXPR_MOD, LAST(position), two);
    Exprs from = exprs_copy(position);
    LAST(from) = expr_binary(EXPR_FLOORDIV, LAST(position), two);
    from = last_of(from, operand(of->op, 0)->type->rank);
    Value *is_even = compare_indices(lanes, CMPI_EQ, parity, expr_constant(0));
    Value *even = lane(lanes, operand(of->op, 0), from);
    Value *odd = lane(lanes, operand(of->op, 1), from);
    return build_select(lanes->at, is_even, even, odd);
}

static Value *deinterleave_lane(Lanes *lanes, Value *of, Exprs position)
{
    Exprs from = exprs_copy(position);
    LAST(from) = expr_plus(expr_times(LAST(from), 2), of->index);
    return lane(lanes, operand(of->op, 0), from);
}

static Value *step_lane(Lanes *lanes, Value *of, Exprs position)
{
    return build_index(lanes->at, linearized(position, sizes_of(of)));
}

/* A 0-d mask has one bound, as if it had one lane. */
static Value *mask_lane(Lanes *lanes, Value *of, Exprs position)
{
    Exprs bounds = of->op->kind == VECTOR_CREATE_MASK
                       ? indices_of(op_operands(of->op))
                       : constant_exprs(attr_ints(op_attr(of->op, "mask_dim_sizes")));
    Value *is_set = NULL;
    for (int i = 0; i < bounds.count; i++) {
        Expr *index = position.count ? position.at[i] : expr_constant(0);
        Value *is_below = compare_indices(lanes, CMPI_SLT, index, bounds.at[i]);
        is_set = build_both(lanes->at, is_set, is_below);
    }
    return is_set;
}

const VectorRule movement_rules[OP_KIND_COUNT] = {
    [ARITH_CONSTANT] = {.whole = build_constant_lanes},
    [UB_POISON] = {.whole = build_constant_lanes},
    [VECTOR_FROM_ELEMENTS] = {.whole = build_from_elements},
    [VECTOR_INSERT] = {.whole = build_insertion},
    [VECTOR_INSERT_STRIDED_SLICE] = {.whole = build_insertion},
    [VECTOR_TO_ELEMENTS] = {.lane = to_elements_lane},
    [VECTOR_SHUFFLE] = {.lane = shuffle_lane},
    [VECTOR_INTERLEAVE] = {.lane = interleave_lane},
    [VECTOR_DEINTERLEAVE] = {.lane = deinterleave_lane, .is_cheap = true},
    [VECTOR_BROADCAST] = {.lane = broadcast_lane, .is_cheap = true},
    [VECTOR_TRANSPOSE] = {.lane = transpose_lane, .is_cheap = true},
    [VECTOR_SHAPE_CAST] = {.lane = shape_cast_lane, .is_cheap = true},
    [VECTOR_EXTRACT] = {.lane = extract_lane, .is_cheap = true},
    [VECTOR_EXTRACT_STRIDED_SLICE] = {.lane = strided_extract_lane, .is_cheap = true},
    [VECTOR_STEP] = {.lane = step_lane, .is_cheap = true},
    [VECTOR_CREATE_MASK] = {.lane = mask_lane, .is_cheap = true},
    [VECTOR_CONSTANT_MASK] = {.lane = mask_lane, .is_cheap = true},
};
