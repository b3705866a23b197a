/*
 * The outermost parallel loops are shared among workers, each of which runs a stretch of the trips
 * in a function of its own:
 *
 *   forall i in n         =>    forall worker in most {ir.threads}
 *     body(i)                     call @f_worker(worker, most, what the body uses)
 *
 *                               func @f_worker(worker, workers, ...)
 *                                 for i = n * worker / workers to n * (worker + 1) / workers
 *                                   body(i)
 *
 * A reduction leaves one partial result for each worker, which the caller combines in order.
 */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/scf/build.h"
#include "emit/prepare/preparer.h"
#include "support/integer.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/legality.h"
#include "transform/common/parallel.h"
#include "transform/lower_loops/nest.h"

enum {
    MAX_SLOTS = 64,     /* workers, where each needs memory of its own */
    ENOUGH_TRIPS = 256, /* to share evenly, so that further dims can be plain loops */
};

static Values indices_of_loop(const Op *loop)
{
    return op_body(loop)->arguments;
}

static IndexRange range_of_dim(const Op *loop, int dim)
{
    IndexRange range;
    range_of_index(indices_of_loop(loop).at[dim], &range);
    return range;
}

static Expr *trips_of(IndexRange range)
{
    Expr *trips = expr_binary(EXPR_CEILDIV, expr_sub(range.upper, range.lower), range.step);
    return index_simplify(expr_max(trips, expr_constant(0)));
}

/* The one op of a reduction if it may be regrouped, else OP_KIND_COUNT. */
static OpKind combiner_at(const Preparer *self, const Op *loop, int index)
{
    const Block *block = op_body(loop)->last->regions[index].first;
    const Op *op = block->first;
    bool is_plain = op->next == block->last && combiner_word((OpKind)op->kind) &&
                    operand(block->last, 0) == result(op, 0) && operand(op, 0) != operand(op, 1) &&
                    operand(op, 0)->block == block && operand(op, 1)->block == block;
    return is_plain && !is_order_sensitive(&(Context){.fp = self->fp}, (OpKind)op->kind)
               ? (OpKind)op->kind
               : OP_KIND_COUNT;
}

/* Why the trips must run one after the other, or NULL. */
static const char *find_obstacle(const Preparer *self, const Function *function, const Op *loop)
{
    for (int i = 0; i < loop->num_results; i++)
        if (combiner_at(self, loop, i) == OP_KIND_COUNT)
            return "its reduction may not be regrouped";
    Ops ops = ops_within(loop);
    for (int i = 0; i < ops.count; i++) {
        const Op *op = ops.at[i];
        if (has_visible_effect(self, op))
            return "it prints, calls an external or recursive function, or writes a global";
        if (function->has_atomics || (op->kind == FUNC_CALL && self->has_atomics))
            return "it may hold a memref.atomic_rmw";
        for (int j = 0; j < op->num_operands; j++)
            if (!is_defined_inside(operand(op, j), loop) && !can_capture(operand(op, j)))
                return "it uses a vector from outside that cannot be stored";
    }
    return NULL;
}

static Value *new_placeholder(const char *name)
{
    return named(block_add_argument(block_create(), index_type()), name);
}

static int64_t most_trips(const Op *loop)
{
    Ints bounds = ints_filled(indices_of_loop(loop).count, MAX_SLOTS);
    for (int64_t i = 0, bound; i < bounds.count; i++)
        if (upper_bound(trips_of(range_of_dim(loop, (int)i)), &bound))
            bounds.at[i] = bound;
    return ints_product(bounds);
}

Team *team_round(const Function *function, const Op *op)
{
    Team *team = NULL;
    while (function->teams.count && !team && (op = op_parent(op)))
        team = map_get(&function->teams, op);
    return team;
}

void choose_teams(const Preparer *self, Function *function)
{
    Ops ops = ops_within(function->prepared.op);
    for (int i = 0; i < ops.count; i++) {
        Op *loop = ops.at[i];
        if (loop->kind != SCF_FORALL && loop->kind != SCF_PARALLEL)
            continue;
        set_attr(loop, THREADS_ATTR, NULL);
        if (function->is_query || team_round(function, loop) || most_trips(loop) < 2)
            continue;
        const char *obstacle = find_obstacle(self, function, loop);
        if (obstacle) {
            note(loop->location, "this loop runs on one thread: %s", obstacle);
            continue;
        }
        Team *team = NEW(Team);
        *team = (Team){.loop = loop,
                       .worker = new_placeholder("worker"),
                       .slots = min_int(most_trips(loop), MAX_SLOTS),
                       .uses_slots = loop->num_results > 0};
        map_put(&function->teams, loop, team);
    }
}

/* The trips of the leading dims, which are counted through as one. */
static Exprs shared_trips(const Op *loop, Expr **total)
{
    Exprs trips = {0};
    *total = expr_constant(1);
    for (int i = 0; i < indices_of_loop(loop).count; i++) {
        bool is_few = expr_is_constant(*total) && (*total)->number < ENOUGH_TRIPS;
        if (!is_few && loop->kind == SCF_PARALLEL)
            break;
        PUSH(trips, trips_of(range_of_dim(loop, i)));
        *total = expr_mul(*total, LAST(trips));
    }
    return trips;
}

static Value *build_share_start(Builder *at, Expr *total, Expr *worker, Value *workers)
{
    return build_index(at,
                       expr_binary(EXPR_FLOORDIV, expr_mul(total, worker), expr_value(workers)));
}

/* Opens the loops over one worker's trips, and returns the indices of the parallel loop. */
static Values open_share(Nest *nest, const Team *team, Value *workers)
{
    Expr *total, *worker = expr_value(team->worker);
    Exprs trips = shared_trips(team->loop, &total);
    Value *first = named(build_share_start(nest->at, total, worker, workers), "first");
    Value *end = named(build_share_start(nest->at, total, expr_plus(worker, 1), workers), "end");
    Op *loop = nest_loop(nest, first, end, build_index_constant(nest->at, 1));
    Expr *rest = expr_value(named(for_index(loop), "trip"));
    Values indices = ZEROED(Values, indices_of_loop(team->loop).count);
    for (int i = trips.count - 1; i >= 0; i--) {
        IndexRange range = range_of_dim(team->loop, i);
        Expr *place = i ? expr_binary(EXPR_MOD, rest, trips.at[i]) : rest;
        indices.at[i] = build_index(nest->at, expr_add(range.lower, expr_mul(place, range.step)));
        rest = expr_binary(EXPR_FLOORDIV, rest, trips.at[i]);
    }
    for (int i = trips.count; i < indices.count; i++) {
        IndexRange range = range_of_dim(team->loop, i);
        Values bounds = build_indices(nest->at, EXPRS(range.lower, range.upper, range.step));
        indices.at[i] = for_index(nest_loop(nest, bounds.at[0], bounds.at[1], bounds.at[2]));
    }
    for (int i = 0; i < indices.count; i++)
        name_after(indices.at[i], indices_of_loop(team->loop).at[i], "", indices.at[i]->name);
    return indices;
}

typedef struct {
    OpKind combiner;
    Value *identity, *partials;
} Reduction;

static Nest open_slots(Builder *at, const Team *team, Values inits)
{
    return open_nest(at, EXPRS(expr_constant(team->slots)), (Ints){0}, inits);
}

static Reduction start_reduction(const Preparer *self, const Team *team, int index)
{
    Builder *at = builder_before(team->loop);
    Type *type = result(team->loop, index)->type;
    Reduction reduction = {.combiner = combiner_at(self, team->loop, index)};
    reduction.identity =
        build_splat_constant(at, type, combiner_identity(reduction.combiner, type));
    Op *array = build(at, MEMREF_ALLOCA, NO_VALUES, TYPES(memref_type(INTS(team->slots), type)),
                      ATTRS(SEGMENTS(0, 0)));
    reduction.partials = named(result(array, 0), "partials");
    Nest slots = open_slots(at, team, NO_VALUES);
    build_store(slots.at, reduction.identity, reduction.partials,
                build_indices(slots.at, slots.position));
    close_nest(&slots, NO_VALUES);
    return reduction;
}

static Value *finish_reduction(const Team *team, Reduction reduction, Value *init)
{
    Nest slots = open_slots(builder_before(team->loop), team, VALUES(init));
    Value *part = build_load(slots.at, reduction.partials, build_indices(slots.at, slots.position));
    named(slots.carried.at[0], "total");
    Value *total = build_binary(slots.at, reduction.combiner, slots.carried.at[0], part);
    return close_nest(&slots, VALUES(total)).at[0];
}

/* Replaces the loop by an scf.forall over the workers, which is returned. */
static Op *share_trips(const Preparer *self, const Team *team, Value *workers)
{
    Op *loop = team->loop;
    Reduction *reductions = NEW_ARRAY(Reduction, loop->num_results);
    Nest nest = {0};
    for (int i = 0; i < loop->num_results; i++) {
        reductions[i] = start_reduction(self, team, i);
        PUSH(nest.carried, reductions[i].identity);
    }
    Expr *most;
    shared_trips(loop, &most);
    most = team->uses_slots ? expr_min(most, expr_constant(team->slots)) : most;
    Op *forall = build_forall(builder_before(loop), EXPRS(most), NO_VALUES, NULL);
    Builder *in_worker = nest.at = builder_at_end(op_body(forall), loop->location);
    Values indices = open_share(&nest, team, workers);
    Values terms = inline_block(op_body(loop), indices, nest.at), totals = {0};
    for (int i = 0; i < terms.count; i++)
        terms.at[i] =
            build_binary(nest.at, reductions[i].combiner, nest.carried.at[i], terms.at[i]);
    terms = close_nest(&nest, terms);
    for (int i = 0; i < terms.count; i++) {
        build_store(in_worker, terms.at[i], reductions[i].partials, VALUES(team->worker));
        PUSH(totals, finish_reduction(team, reductions[i], op_segment(loop, 3).at[i]));
    }
    replace_op(loop, totals);
    return forall;
}

static void outline_team(Preparer *preparer, Function *function, const Team *team)
{
    Value *workers = new_placeholder("workers");
    Op *forall = share_trips(preparer, team, workers);
    Function *worker = add_companion(preparer, function, "worker", NO_TYPES);
    Op *op = worker->prepared.op;
    Builder *at = builder_at_end(op_body(op), forall->location);
    inline_block(op_body(forall), NO_VALUES, at);
    build(at, FUNC_RETURN, NO_VALUES, NO_TYPES, NULL);

    Captures self = start_captures(op, builder_before(forall));
    pass_as_argument(&self, team->worker, indices_of_loop(forall).at[0]);
    pass_as_argument(&self, workers, build_index(self.outside, range_of_dim(forall, 0).upper));
    capture_all(&self, false);
    update_signature(op, NO_TYPES);
    worker->written_type = op_attr(op, "function_type")->type;
    hoist_invariants(op);
    simplify(op);
    summarize(preparer, worker);

    Op *call = build(builder_at_end(op_body(forall), forall->location), FUNC_CALL, self.passed,
                     NO_TYPES, ATTRS({"callee", symbol_attr(symbol_name(op))}));
    check_distinct_arguments(preparer, function, call);
    set_attr(forall, THREADS_ATTR, unit_attr());
}

void outline_teams(Preparer *self, Function *function)
{
    Ops ops = function->teams.count ? ops_within(function->prepared.op) : (Ops){0};
    for (int i = 0; i < ops.count; i++)
        if (map_get(&function->teams, ops.at[i]))
            outline_team(self, function, map_get(&function->teams, ops.at[i]));
}
