/*
 * A loop's body is counted once and multiplied, unless counting it read the loop's index, as for a
 * ragged tile or a triangle. Then each trip is counted.
 */
#include "analysis/work.h"

#include "analysis/iteration.h"
#include "support/integer.h"

enum { MOST_VISITS = 20 * 1000 * 1000, MOST_NESTED_CALLS = 32 };
/* Floats by their TypeKind, and integers after them by their bytes. */
enum { TALLIES = TYPE_F64 + 9 };

typedef struct {
    double flops[TALLIES];
} Tally;

typedef struct {
    Numbers *numbers;
    Map functions; /* by name */
    Map exprs;     /* op -> its Counters or its loops' extents */
    int64_t visits;
    int calls;
    Work work;
} Counting;

static bool is_arithmetic(const Op *op)
{
    if (!has_trait(op, ELEMENTWISE) || op->kind == ARITH_SELECT || !op->num_operands)
        return false;
    Type *element = element_of(result(op, 0)->type);
    return element == element_of(operand(op, 0)->type) && !is_index(element) && element->width > 1;
}

static double points_of(Type *type)
{
    return has_static_shape(type) ? (double)element_count(type) : 1;
}

/* Each loop of a contraction is a dim of its first operand or of its second. */
static double contraction_points(const Op *op)
{
    AffineMaps maps = maps_in(op_attr(op, "indexing_maps"));
    Ints dims = map_dims(maps.at[1]);
    double points = points_of(operand(op, 0)->type);
    for (int i = 0; i < dims.count; i++)
        if (!map_uses_dim(maps.at[0], (int)dims.at[i]))
            points *= (double)operand(op, 1)->type->shape[i];
    return points;
}

double flops_of_op(const Op *op)
{
    switch (op->kind) {
    case VECTOR_FMA:
    case MATH_FMA:
        return 2 * points_of(result(op, 0)->type);
    case VECTOR_CONTRACT:
        return 2 * contraction_points(op);
    case VECTOR_OUTERPRODUCT:
        return (op->num_operands - 1) * points_of(result(op, 0)->type);
    case VECTOR_REDUCTION:
    case VECTOR_MULTI_REDUCTION:
    case VECTOR_SCAN:
        return points_of(operand(op, 0)->type);
    case LINALG_SOFTMAX: /* a maximum, a difference, an exponential, a sum and a quotient */
        return 5 * points_of(operand(op, 0)->type);
    default:
        return is_arithmetic(op) ? points_of(result(op, 0)->type) : 0;
    }
}

static double size_or_one(Counting *c, bool is_known, const int64_t *size)
{
    c->work.is_estimate |= !is_known;
    return is_known ? (double)*size : 1;
}

static double dynamic_points(Counting *c, Value *value)
{
    double points = 1;
    int64_t size;
    for (int dim = 0; !has_static_shape(value->type) && dim < value->type->rank; dim++)
        points *= size_or_one(c, number_of_extent(c->numbers, value, dim, &size), &size);
    return points;
}

static void count_block(Counting *c, const Block *block, double times, Tally *tally);

static void count_structured(Counting *c, Op *op, double times, Tally *tally)
{
    Structured s = structured_of(op);
    Exprs *extents = map_get(&c->exprs, op);
    if (!extents) {
        extents = NEW(Exprs);
        *extents = loop_extents(&s);
        map_put(&c->exprs, op, extents);
    }
    int64_t size;
    for (int i = 0; i < extents->count; i++)
        times *= size_or_one(c, number_of_expr(c->numbers, extents->at[i], &size), &size);
    count_block(c, s.body, times, tally);
}

static void count_trips(Counting *c, const Op *loop, Counters counters, double times, Tally *tally)
{
    if (!counters.count) {
        count_block(c, op_body(loop), times, tally);
        return;
    }
    Counters inner = {counters.at + 1, counters.count - 1, 0};
    Trips trips;
    if (!number_of_trips(c->numbers, counters.at[0].range, &trips)) {
        c->work.is_estimate = true;
        trips = (Trips){0, 1, 1};
    }
    if (loop->kind != SCF_FOR && loop->kind != AFFINE_FOR)
        c->work.widest_split = max_int(c->work.widest_split, trips.count);
    Expr *leaf = expr_value(counters.at[0].index);
    for (int64_t trip = 0; trip < trips.count; trip++) {
        Tally once = {0};
        const Binding *index = bind_number(c->numbers, leaf, trips.first + trip * trips.step);
        count_trips(c, loop, inner, times, &once);
        bool stands_for_rest = !index->is_read || c->visits > MOST_VISITS;
        c->work.is_estimate |= stands_for_rest && index->is_read;
        for (int i = 0; i < TALLIES; i++)
            tally->flops[i] += once.flops[i] * (double)(stands_for_rest ? trips.count - trip : 1);
        if (stands_for_rest)
            return;
    }
}

static void count_loop(Counting *c, const Op *loop, double times, Tally *tally)
{
    Counters *counters = map_get(&c->exprs, loop);
    if (!counters) {
        counters = NEW(Counters);
        *counters = counters_of(loop);
        map_put(&c->exprs, loop, counters);
    }
    c->work.is_estimate |= !counters->count;
    count_trips(c, loop, *counters, times, tally);
}

static void count_region(Counting *c, const Region *region, double times, Tally *tally)
{
    c->work.is_estimate |= region->first != region->last;
    FOR_BLOCKS (block, region)
        count_block(c, block, times, tally);
}

static double total_of(const Tally *tally)
{
    double total = 0;
    for (int i = 0; i < TALLIES; i++)
        total += tally->flops[i];
    return total;
}

/* Where the branch is not known, the one with the most work is taken. */
static void count_branches(Counting *c, const Op *op, double times, Tally *tally)
{
    int64_t condition;
    if (op->kind == SCF_IF && number_of_value(c->numbers, operand(op, 0), &condition)) {
        count_region(c, &op->regions[!condition], times, tally);
        return;
    }
    Tally most = {0};
    for (int i = 0; i < op->num_regions; i++) {
        Tally branch = {0};
        count_region(c, &op->regions[i], times, &branch);
        c->work.is_estimate |= i && total_of(&branch) != total_of(&most);
        most = total_of(&branch) > total_of(&most) ? branch : most;
    }
    for (int i = 0; i < TALLIES; i++)
        tally->flops[i] += most.flops[i];
}

static void pass_number(Counting *c, Expr *leaf, bool is_known, const int64_t *number)
{
    if (is_known)
        bind_number(c->numbers, leaf, *number);
    else
        forget_number(c->numbers, leaf);
}

static void pass_numbers(Counting *c, const Op *giver, Values takers)
{
    int64_t number;
    for (int i = 0; i < takers.count; i++) {
        Value *given = operand(giver, i), *taker = takers.at[i];
        if (is_scalar(taker->type))
            pass_number(c, expr_value(taker), number_of_value(c->numbers, given, &number), &number);
        for (int dim = 0; dim < taker->type->rank; dim++)
            if (taker->type->shape[dim] == DYNAMIC)
                pass_number(c, expr_extent(taker, dim),
                            number_of_extent(c->numbers, given, dim, &number), &number);
    }
}

static void count_call(Counting *c, const Op *call, double times, Tally *tally)
{
    const Op *callee = map_get(&c->functions, op_attr(call, "callee")->text);
    if (!callee || !op_body(callee))
        return;
    if (c->calls == MOST_NESTED_CALLS || c->visits > 2 * MOST_VISITS) {
        c->work.is_estimate = true;
        return;
    }
    pass_numbers(c, call, op_body(callee)->arguments);
    c->calls++;
    count_region(c, &callee->regions[0], times, tally);
    c->calls--;
    if (op_body(callee)->last->kind == FUNC_RETURN)
        pass_numbers(c, op_body(callee)->last, op_results(call));
}

static void count_op(Counting *c, Op *op, double times, Tally *tally)
{
    double flops = flops_of_op(op);
    if (flops > 0) {
        Type *element = element_of((op->num_results ? result(op, 0) : operand(op, 0))->type);
        tally->flops[is_float(element) ? (int)element->kind : TYPE_F64 + storage_bytes(element)] +=
            flops * times * dynamic_points(c, operand(op, 0));
    } else if (has_trait(op, STRUCTURED)) {
        count_structured(c, op, times, tally);
    } else if (op->kind == FUNC_CALL) {
        count_call(c, op, times, tally);
    } else if (op->kind == TENSOR_GENERATE) {
        times *= points_of(result(op, 0)->type) * dynamic_points(c, result(op, 0));
        count_block(c, op_body(op), times, tally);
    } else if (op->kind == SCF_WHILE) {
        c->work.is_estimate = true;
        count_region(c, &op->regions[0], times, tally);
        count_region(c, &op->regions[1], times, tally);
    } else if (has_trait(op, LOOP) && op->kind != TENSOR_PAD) {
        count_loop(c, op, times, tally);
    } else if (op->num_regions) {
        count_branches(c, op, times, tally);
    }
    c->work.is_estimate |= op->kind == VECTOR_VSCALE || op->kind == LINALG_WINOGRAD_INPUT;
}

static void count_block(Counting *c, const Block *block, double times, Tally *tally)
{
    FOR_OPS (op, block) {
        c->visits++;
        count_op(c, op, times, tally);
    }
}

Work work_of(Op *function, Numbers *numbers)
{
    Counting c = {.numbers = numbers, .work.widest_split = 1};
    FOR_OPS (op, function->block)
        if (op->kind == FUNC_FUNC)
            map_put(&c.functions, op_attr(op, "sym_name")->text, op);
    Tally tally = {0};
    count_region(&c, &function->regions[0], 1, &tally);
    int most = 0;
    for (int i = 0; i < TALLIES; i++)
        most = tally.flops[i] > tally.flops[most] ? i : most;
    c.work.flops = total_of(&tally);
    if (c.work.flops > 0)
        c.work.element =
            most > TYPE_F64 ? integer_type(8 * (most - TYPE_F64)) : float_type((TypeKind)most);
    return c.work;
}
