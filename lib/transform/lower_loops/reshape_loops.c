#include "transform/lower_loops/reshape_loops.h"

#include "analysis/bounds.h"
#include "dialect/gpu/lanes.h"
#include "dialect/scf/build.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/common/parallel.h"
#include "transform/common/symbols.h"
#include "transform/common/tags.h"
#include "transform/expand/composite.h"
#include "transform/lower_loops/nest.h"

static IndexRange range_of_dim(const Op *forall, int dim)
{
    IndexRange range;
    range_of_index(op_body(forall)->arguments.at[dim], &range);
    return range;
}

static Values build_insertions(Builder *at, const Op *end, Values outputs)
{
    Values updated = {0};
    PUSH_ALL(updated, outputs);
    FOR_OPS (insert, op_body(end))
        for (int i = 0; i < outputs.count; i++)
            if (operand(insert, 1) == outputs.at[i]) {
                Values operands = op_operands(insert);
                operands.at[1] = updated.at[i];
                updated.at[i] = build_value(at, TENSOR_INSERT_SLICE, operands, outputs.at[i]->type,
                                            insert->attrs);
            }
    return updated;
}

static void lower_forall(Op *op)
{
    Values bounds = {0}, arguments = {0};
    for (int dim = 0; dim < index_count(op); dim++) {
        IndexRange range = range_of_dim(op, dim);
        Values built =
            build_indices(builder_before(op), EXPRS(range.lower, range.upper, range.step));
        PUSH_ALL(bounds, built);
    }
    Nest nest = {.at = builder_before(op), .carried = op_segment(op, 3)};
    for (int i = 0; i < bounds.count; i += FOR_BOUNDS) {
        Value **own = bounds.at + i;
        PUSH(arguments, for_index(nest_loop(&nest, own[0], own[1], own[2])));
    }
    PUSH_ALL(arguments, nest.carried);
    inline_block(op_body(op), arguments, nest.at);
    replace_op(op, close_nest(&nest, build_insertions(nest.at, op_body(op)->last, nest.carried)));
}

static bool has_no_meetings(const Op *loop, Diagnostic *why)
{
    return loop->kind != SCF_FORALL || !lanes_meet_in(op_body(loop)) ||
           refuse(why, loop, "its lanes meet at a gpu op, so they cannot run one after another");
}

bool lower_to_sequential(Op *op, Ops *loops, Diagnostic *why)
{
    if (op->kind != SCF_FORALL && op->kind != SCF_PARALLEL)
        return refuse(why, op, "expected scf.forall or scf.parallel, found %s", op->name);
    if (!has_no_meetings(op, why))
        return false;
    int rank = op->kind == SCF_FORALL ? index_count(op) : segment_size(op, 0);
    const char *tag = tag_of(op);
    Op *next = op->next;
    if (op->kind == SCF_FORALL)
        lower_forall(op);
    else
        expand_parallel_reduction(op);
    *loops = (Ops){0};
    while (loops->count < rank)
        PUSH(*loops, loops->count ? op_body(LAST(*loops))->first : next->previous);
    if (rank)
        set_tag(loops->at[0], tag);
    return true;
}

bool lower_to_parallel(Op *forall, Op **parallel, Diagnostic *why)
{
    if (forall->kind != SCF_FORALL || !index_count(forall))
        return refuse(why, forall, "expected an scf.forall with an index, found %s", forall->name);
    if (forall->num_results)
        return refuse(why, forall, "scf.parallel cannot share tensors; bufferize first");
    if (!has_no_meetings(forall, why))
        return false;
    Exprs lower = {0}, upper = {0}, steps = {0};
    for (int dim = 0; dim < index_count(forall); dim++) {
        IndexRange range = range_of_dim(forall, dim);
        PUSH(lower, range.lower);
        PUSH(upper, range.upper);
        PUSH(steps, range.step);
    }
    *parallel = build_parallel(builder_before(forall), lower, upper, steps);
    set_tag(*parallel, tag_of(forall));
    Block *body = op_body(*parallel);
    inline_block(op_body(forall), body->arguments, builder_at_end(body, forall->location));
    erase_op(forall);
    return true;
}

static bool is_index_loop(const Op *op)
{
    return op->kind == SCF_FOR && is_index(for_index(op)->type) && !op_attr(op, "unsignedCmp");
}

/* The loop that is all of the body, or NULL. */
static Op *only_loop_in(const Op *loop)
{
    Op *inner = op_body(loop)->first;
    return is_index_loop(inner) && inner->next == op_body(loop)->last ? inner : NULL;
}

/* `inner` has the same trips throughout `outer`, and only passes on what its parent carries. */
static bool continues_nest(const Op *inner, const Op *outer)
{
    const Op *parent = op_parent(inner);
    bool fits = inner->num_results == parent->num_results;
    for (int i = 0; i < FOR_BOUNDS; i++)
        fits &= !is_defined_inside(operand(inner, i), outer);
    for (int i = 0; fits && i < inner->num_results; i++)
        fits = for_init(inner, i) == for_carried(parent, i) && has_one_use(for_init(inner, i)) &&
               for_yielded(parent, i) == result(inner, i);
    return fits;
}

static Op *build_coalesced(Ops nest)
{
    Op *outer = nest.at[0];
    Exprs trips = ZEROED(Exprs, nest.count);
    Expr *total = expr_constant(1);
    for (int i = 0; i < nest.count; i++) {
        Expr *count = index_simplify(expr_max(trip_count(nest.at[i]), expr_constant(0)));
        trips.at[i] = expr_value(build_index(builder_before(outer), count));
        trips.at[i] = expr_is_constant(count) ? count : trips.at[i];
        total = expr_mul(total, trips.at[i]);
    }
    Values bounds =
        build_indices(builder_before(outer), EXPRS(expr_constant(0), total, expr_constant(1)));
    Op *loop = build_for(builder_before(outer), bounds.at[0], bounds.at[1], bounds.at[2],
                         for_inits(outer));
    Builder *at = builder_at_end(op_body(loop), loop->location);
    Expr *rest = expr_value(for_index(loop));
    for (int i = nest.count - 1; i >= 0; i--) {
        Expr *count = expr_is(trips.at[i], 0) ? expr_constant(1) : trips.at[i];
        Expr *trip = i ? expr_binary(EXPR_MOD, rest, count) : rest;
        Expr *index = expr_add(index_of(for_lower(nest.at[i])),
                               expr_mul(trip, index_of(for_step(nest.at[i]))));
        replace_uses(for_index(nest.at[i]), build_index(at, index));
        rest = expr_binary(EXPR_FLOORDIV, rest, count);
    }
    build_yield(at, inline_block(op_body(LAST(nest)), op_body(loop)->arguments, at));
    set_tag(loop, tag_of(outer));
    replace_op(outer, op_results(loop));
    return loop;
}

bool coalesce_loops(Op *loop, Op **outer, Diagnostic *why)
{
    if (!is_index_loop(loop))
        return refuse(why, loop, "expected a signed scf.for over indices, found %s", loop->name);
    Op *first = loop;
    do {
        Ops nest = LIST(Ops, Op *, first);
        for (Op *inner; (inner = only_loop_in(LAST(nest))) && continues_nest(inner, first);)
            PUSH(nest, inner);
        if (nest.count > 1) {
            Op *made = build_coalesced(nest);
            *outer = first == loop ? made : loop;
            return true;
        }
    } while ((first = only_loop_in(first)));
    return refuse(
        why, loop,
        "its body is not just a loop with bounds from outside and the same carried values");
}

/* What `op` and its regions use of the values round it, each once. */
static Values captured_values(Op *op)
{
    Values captured = {0};
    Map seen = {0};
    Ops users = LIST(Ops, Op *, op), nested = ops_within(op);
    PUSH_ALL(users, nested);
    for (int i = 0; i < users.count; i++)
        for (int j = 0; j < users.at[i]->num_operands; j++) {
            Value *value = operand(users.at[i], j);
            if (!is_defined_inside(value, op) && !map_get(&seen, value))
                PUSH(captured, value);
            map_put(&seen, value, value);
        }
    return captured;
}

bool outline_op(Op *op, const char *name, Op **function, Op **call, Diagnostic *why)
{
    Op *caller = enclosing(op, FUNC_FUNC);
    if (!caller || !op->num_regions || has_trait(op, TERMINATOR))
        return refuse(why, op, "expected a loop or a branch in a function, found %s", op->name);
    Values captured = captured_values(op), arguments = {0};
    for (int i = 0; i < captured.count; i++)
        if (!constant_of(captured.at[i]))
            PUSH(arguments, captured.at[i]);
    Types results = types_of(op_results(op));
    Symbols symbols = symbols_of(op_parent(caller));
    *function =
        build(builder_before(caller), FUNC_FUNC, NO_VALUES, NO_TYPES,
              ATTRS({"function_type", type_attr(function_type(types_of(arguments), results))},
                    {"sym_visibility", string_attr("private")}));
    name = add_symbol(&symbols, *function, name);
    Block *body = region_add_block((*function)->regions, NO_TYPES);
    *call = build(builder_before(op), FUNC_CALL, arguments, results,
                  ATTRS({"callee", symbol_attr(name)}));
    for (int i = 0; i < op->num_results; i++)
        replace_uses(result(op, i), result(*call, i));
    move_op(op, builder_at_end(body, op->location));
    for (int i = 0; i < captured.count; i++) {
        Value *outside = captured.at[i];
        Value *inside = constant_of(outside)
                            ? build_constant(builder_before(op), constant_of(outside))
                            : block_add_argument(body, outside->type);
        replace_uses_within(outside, named(inside, outside->name), op);
    }
    build(builder_at_end(body, op->location), FUNC_RETURN, op_results(op), NO_TYPES, NULL);
    return true;
}
