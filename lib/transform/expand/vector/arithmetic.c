/* The vector ops that compute: lane by lane, across lanes in row-major order, and on their bits. */
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/vector/shapes.h"
#include "support/integer.h"
#include "transform/expand/vector/lanes.h"

static Value *elementwise_lane(Lanes *lanes, Value *of, Exprs position)
{
    const Op *op = of->op;
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = lane(lanes, operands.at[i], position);
    Types types = types_of(op_results(op));
    for (int i = 0; i < types.count; i++)
        types.at[i] = types.at[i]->element;
    bool is_fma = op->kind == VECTOR_FMA;
    Op *scalar = build(lanes->at, is_fma ? MATH_FMA : op->kind, operands, types, op->attrs);
    return result(scalar, of->index);
}

/* Where no one op converts, the way leads through f32 or a signless integer. */
static Value *build_conversion(Builder *at, Value *scalar, Type *to, bool is_unsigned)
{
    Type *from = scalar->type;
    if (from == to)
        return scalar;
    if (conversion_kind(from, to, is_unsigned) != OP_KIND_COUNT)
        return build_cast(at, conversion_kind(from, to, is_unsigned), scalar, to);
    if (is_float(from) && is_float(to))
        return build_conversion(at, build_cast(at, ARITH_EXTF, scalar, float_type(TYPE_F32)), to,
                                false);
    if (is_float(from) || is_signless(from))
        return build_reinterpreted(
            at, build_conversion(at, scalar, integer_type(to->width), is_unsigned), to);
    scalar = build_reinterpreted(at, scalar, integer_type(from->width));
    return build_conversion(at, scalar, to, from->signedness == UNSIGNED);
}

/* Contractions, outer products and reductions all fold products of lanes into an accumulator. */
typedef struct {
    Values factors;  /* one or two */
    AffineMaps maps; /* from the loops to each factor, then to the result */
    Value *acc;      /* or NULL */
} Folding;

static Folding outer_product_of(const Op *op)
{
    int loops = result(op, 0)->type->rank;
    Folding folding = {operand_range(op, 0, 2), {0}, op->num_operands > 2 ? operand(op, 2) : NULL};
    PUSH(folding.maps, projection_map(loops, INTS(0)));
    PUSH(folding.maps, minor_identity_map(loops, loops - 1));
    PUSH(folding.maps, identity_map(loops));
    return folding;
}

static Folding reduction_of(const Op *op)
{
    int loops = operand(op, 0)->type->rank;
    Ints kept = {0}, reduced = attr_ints(op_attr(op, "reduction_dims"));
    for (int dim = 0; op->kind == VECTOR_MULTI_REDUCTION && dim < loops; dim++)
        if (ints_find(reduced, dim) < 0)
            PUSH(kept, dim);
    Folding folding = {operand_range(op, 0, 1), {0}, op->num_operands > 1 ? operand(op, 1) : NULL};
    PUSH(folding.maps, identity_map(loops));
    PUSH(folding.maps, projection_map(loops, kept));
    return folding;
}

static Folding folding_of(const Op *op)
{
    if (op->kind != VECTOR_CONTRACT)
        return op->kind == VECTOR_OUTERPRODUCT ? outer_product_of(op) : reduction_of(op);
    Folding folding = {operand_range(op, 0, 2), {0}, operand(op, 2)};
    for (int i = 0; i < 3; i++)
        PUSH(folding.maps, contraction_map(op, i));
    return folding;
}

/* The extent of each loop that does not reach the result, and 1 for the others. */
static Ints reduced_extents(const Folding *folding)
{
    Ints extents = ints_filled(LAST(folding->maps)->num_dims, 1);
    for (int i = 0; i < folding->factors.count; i++) {
        Ints loops = map_dims(folding->maps.at[i]);
        for (int dim = 0; dim < loops.count; dim++)
            if (!map_uses_dim(LAST(folding->maps), (int)loops.at[dim]))
                extents.at[loops.at[dim]] = folding->factors.at[i]->type->shape[dim];
    }
    return extents;
}

/* MLIR defines an outer product's float sum, and no other, as a fused multiply-add. */
static Value *build_fold_step(Lanes *lanes, const Op *op, const Folding *folding, Exprs point,
                              Value *acc)
{
    Type *type = acc->type;
    Values terms = ZEROED(Values, folding->factors.count);
    for (int i = 0; i < folding->factors.count; i++) {
        Value *factor = lane(lanes, folding->factors.at[i], map_apply(folding->maps.at[i], point));
        terms.at[i] = build_conversion(lanes->at, factor, type, false);
    }
    OpKind combiner = combiner_for(op_attr(op, "kind"), type);
    if (op->kind == VECTOR_OUTERPRODUCT && folding->acc && combiner == ARITH_ADDF)
        return build_value(lanes->at, MATH_FMA, VALUES(terms.at[0], terms.at[1], acc), type, NULL);
    Value *term = terms.at[0];
    if (terms.count > 1)
        term = build_any_binary(lanes->at, is_float(type) ? ARITH_MULF : ARITH_MULI, term,
                                terms.at[1]);
    if (op->kind == VECTOR_OUTERPRODUCT && !folding->acc)
        return term;
    return build_any_binary(lanes->at, combiner, acc, term);
}

static Value *folded_lane(Lanes *lanes, Value *of, Exprs position)
{
    Folding folding = folding_of(of->op);
    Type *type = element_of(of->type);
    OpKind combiner = combiner_for(op_attr(of->op, "kind"), type);
    Value *start = folding.acc
                       ? lane(lanes, folding.acc, position)
                       : build_any_constant(lanes->at, type, combiner_identity(combiner, type));
    LaneLoops loops = open_lanes(lanes, reduced_extents(&folding), VALUES(start));
    Exprs point = exprs_copy(loops.nest.position);
    Ints kept = map_dims(LAST(folding.maps));
    for (int i = 0; i < kept.count; i++)
        point.at[kept.at[i]] = position.at[i];

    Value *is_on = lanes->mask ? lane(lanes, lanes->mask, point) : NULL;
    Guard guard = open_guard(lanes, is_on, TYPES(type));
    Value *next = build_fold_step(lanes, of->op, &folding, point, loops.nest.carried.at[0]);
    return close_lanes(lanes, &loops, close_guard(lanes, guard, VALUES(next), loops.nest.carried))
        .at[0];
}

static Exprs with_entry(Exprs position, int dim, Expr *entry)
{
    Exprs longer = {0};
    for (int i = 0; i <= position.count; i++)
        PUSH(longer, i == dim ? entry : position.at[i - (i > dim)]);
    return longer;
}

/* Gives the running value after the line, and `scanned` with the line written. */
static Values scan_line(Lanes *lanes, const Op *op, Exprs line, Value *scanned)
{
    Value *source = operand(op, 0);
    int dim = (int)attr_int(op_attr(op, "reduction_dim"));
    bool is_inclusive = attr_int(op_attr(op, "inclusive"));
    Exprs head = with_entry(line, dim, expr_constant(0));
    Value *first = is_inclusive ? lane(lanes, source, head) : lane(lanes, operand(op, 1), line);
    scanned = store_lane(lanes, first, scanned, head);

    LaneLoops rest = open_lanes(lanes, INTS(source->type->shape[dim] - 1), VALUES(first, scanned));
    Expr *step = rest.nest.position.at[0];
    Value *next = lane(lanes, source, with_entry(line, dim, expr_plus(step, is_inclusive)));
    OpKind combiner = combiner_for(op_attr(op, "kind"), first->type);
    Value *running = build_any_binary(lanes->at, combiner, rest.nest.carried.at[0], next);
    scanned = store_lane(lanes, running, rest.nest.carried.at[1],
                         with_entry(line, dim, expr_plus(step, 1)));
    return close_lanes(lanes, &rest, VALUES(running, scanned));
}

static Values build_scan(Lanes *lanes, const Op *op)
{
    Value *scanned = build_empty_like(lanes, result(op, 0)->type);
    Value *totals = build_empty_like(lanes, result(op, 1)->type);
    LaneLoops lines = open_lanes(lanes, shape_of(totals->type), VALUES(scanned, totals));
    Values line = scan_line(lanes, op, lines.nest.position, lines.nest.carried.at[0]);
    totals = store_lane(lanes, line.at[0], lines.nest.carried.at[1], lines.nest.position);
    return close_lanes(lanes, &lines, VALUES(line.at[1], totals));
}

static Value *build_shift(Lanes *lanes, OpKind shift, Value *integer, Expr *count)
{
    if (expr_is(count, 0))
        return integer;
    Value *index = build_index(lanes->at, count);
    Value *amount = build_cast(lanes->at, ARITH_INDEX_CASTUI, index, integer->type);
    return build_binary(lanes->at, shift, integer, amount);
}

/* The `width` bits from `bit` on in a row of `source`. They lie within one of its lanes. */
static Value *build_bit_field(Lanes *lanes, Value *source, Exprs row, Expr *bit, int width)
{
    Type *whole = integer_type(source->type->element->width);
    Expr *lane_width = expr_constant(whole->width);
    row = exprs_copy(row);
    LAST(row) = expr_binary(EXPR_FLOORDIV, bit, lane_width);
    Value *bits = build_reinterpreted(lanes->at, lane(lanes, source, row), whole);
    bits = build_shift(lanes, ARITH_SHRUI, bits, expr_binary(EXPR_MOD, bit, lane_width));
    return build_conversion(lanes->at, bits, integer_type(width), true);
}

/* A row is one little-endian string of bits, copied in fields that straddle no lane of either side.
 */
static Value *bitcast_lane(Lanes *lanes, Value *of, Exprs position)
{
    Value *source = operand(of->op, 0);
    Type *element = of->type->element, *integer = integer_type(element->width);
    if (element->width == source->type->element->width)
        return build_reinterpreted(lanes->at, lane(lanes, source, position), element);
    int width = (int)greatest_common_divisor(element->width, source->type->element->width);
    Value *zero = build_zero(lanes->at, integer);
    LaneLoops fields = open_lanes(lanes, INTS(element->width / width), VALUES(zero));
    Expr *offset = expr_times(fields.nest.position.at[0], width);
    Expr *bit = expr_add(expr_times(LAST(position), element->width), offset);
    Value *field = build_bit_field(lanes, source, position, bit, width);
    field =
        build_shift(lanes, ARITH_SHLI, build_conversion(lanes->at, field, integer, true), offset);
    Value *merged = build_binary(lanes->at, ARITH_ORI, fields.nest.carried.at[0], field);
    merged = close_lanes(lanes, &fields, VALUES(merged)).at[0];
    return build_reinterpreted(lanes->at, merged, element);
}

const VectorRule elementwise_rule = {.lane = elementwise_lane};

const VectorRule arithmetic_rules[OP_KIND_COUNT] = {
    [VECTOR_CONTRACT] = {.lane = folded_lane},  [VECTOR_OUTERPRODUCT] = {.lane = folded_lane},
    [VECTOR_REDUCTION] = {.lane = folded_lane}, [VECTOR_MULTI_REDUCTION] = {.lane = folded_lane},
    [VECTOR_SCAN] = {.whole = build_scan},      [VECTOR_BITCAST] = {.lane = bitcast_lane},
};
