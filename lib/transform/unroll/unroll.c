/*
 *   for i = 0 to 7: f(i)   =>   for i = 0 to 6 step 3: f(i), f(i + 1), f(i + 2)
 *                               for i = 6 to 7: f(i)
 */
#include "transform/unroll/unroll.h"

#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "ir/capacity.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"
#include "transform/peel/peel.h"

enum { MODEST_OPS = 256, MODEST_TRIPS = 8, MODEST_FACTOR = 4 };
/* No factor makes a bound or step below this overflow. */
#define MAX_BOUND (INT64_MAX / 4 / MAX_UNROLLED_OPS)

static Expr *trips_of(const Op *loop)
{
    return index_simplify(expr_max(trip_count(loop), expr_constant(0)));
}

/* The yield stands for the index of each copy. */
static int64_t body_size(const Op *loop)
{
    return ops_within(loop).count;
}

int64_t modest_unroll_factor(const Op *loop)
{
    Expr *trips = trips_of(loop);
    int64_t most = MODEST_OPS / body_size(loop);
    if (expr_is_constant(trips) && trips->number <= min_int(most, MODEST_TRIPS))
        return UNROLL_FULLY;
    return most >= MODEST_FACTOR ? MODEST_FACTOR : most >= 2 ? 2 : 1;
}

static bool check_counting(const Op *loop, Diagnostic *why)
{
    if (loop->kind != SCF_FOR)
        return refuse(why, loop, "expected scf.for, found %s", loop->name);
    if (op_attr(loop, "unsignedCmp"))
        return refuse(why, loop, "cannot unroll a loop that compares its bounds as unsigned");
    for (int i = 0; i < FOR_BOUNDS; i++) {
        Expr *bound = index_of(operand(loop, i));
        if (expr_is_constant(bound) && (bound->number > MAX_BOUND || bound->number < -MAX_BOUND))
            return refuse(why, loop, "cannot unroll: its bounds are so large that they may wrap");
    }
    return !is_at_most(index_of(for_step(loop)), expr_constant(0)) ||
           refuse(why, loop, "cannot unroll: its step is not positive");
}

/* A narrow integer could not hold the longer step. */
static void count_in_index(Op *loop)
{
    Value *index = for_index(loop);
    Type *type = index->type;
    if (is_index(type))
        return;
    for (int i = 0; i < FOR_BOUNDS; i++)
        set_operand(
            loop, i,
            build_cast(builder_before(loop), ARITH_INDEX_CAST, operand(loop, i), index_type()));
    index->type = index_type();
    Builder *inside = builder_at_start(op_body(loop), loop->location);
    Op *cast = build(inside, ARITH_INDEX_CAST, VALUES(index), TYPES(type), NULL);
    replace_uses(index, result(cast, 0));
    set_operand(cast, 0, index);
}

/* Returns what the last copy yields. */
static Values repeat_body(Builder *at, const Op *loop, Value *first, int64_t copies, Values carried)
{
    Expr *start = index_of(first), *step = index_of(for_step(loop));
    for (int64_t i = 0; i < copies; i++) {
        Values arguments = {0};
        PUSH(arguments, i ? build_index(at, expr_add(start, expr_times(step, i))) : first);
        PUSH_ALL(arguments, carried);
        carried = build_inlined(at, op_body(loop), arguments);
    }
    return carried;
}

/* The number of trips is a multiple of `factor`. */
static Op *widen(Op *loop, int64_t factor)
{
    Builder *at = builder_before(loop);
    Value *step = build_index(at, expr_times(index_of(for_step(loop)), factor));
    Op *wide = build_for(at, for_lower(loop), for_upper(loop), step, for_inits(loop));
    wide->attrs = loop->attrs;
    for (int i = 0; i < op_body(loop)->arguments.count; i++)
        op_body(wide)->arguments.at[i]->name = op_body(loop)->arguments.at[i]->name;
    Builder *inside = builder_at_end(op_body(wide), loop->location);
    build_yield(inside,
                repeat_body(inside, loop, for_index(wide), factor, for_carried_values(wide)));
    replace_op(loop, op_results(wide));
    return wide;
}

static Op *cut_remainder(Op *loop, int64_t factor)
{
    Expr *trips = trips_of(loop);
    if (is_multiple_of(trips, factor))
        return NULL;
    Expr *groups = expr_binary(EXPR_FLOORDIV, trips, expr_constant(factor));
    Expr *span = expr_mul(groups, expr_times(index_of(for_step(loop)), factor));
    Op *remainder = cut_loop(loop, expr_add(index_of(for_lower(loop)), span), false);
    tag_as_tail(remainder);
    return remainder;
}

bool unroll_loop(Op *loop, int64_t factor, Unrolled *unrolled, Diagnostic *why)
{
    if (!check_counting(loop, why))
        return false;
    Expr *trips = trips_of(loop);
    bool is_full = expr_is_constant(trips) && trips->number <= factor;
    if (factor == UNROLL_FULLY && !is_full)
        return refuse(why, loop,
                      "cannot unroll fully: the number of trips is not a constant; give a factor, "
                      "or peel the loops round it first");
    *unrolled = (Unrolled){.loop = is_full ? NULL : loop};
    if (factor == 1 && !is_full)
        return true;
    int64_t copies = is_full ? trips->number : factor;
    if (copies > 1 && copies > MAX_UNROLLED_OPS / body_size(loop))
        return refuse(why, loop,
                      "%lld copies of its body are more than %d ops; give a small factor",
                      (long long)copies, MAX_UNROLLED_OPS);

    count_in_index(loop);
    if (is_full) {
        replace_op(loop, repeat_body(builder_before(loop), loop, for_lower(loop), copies,
                                     for_inits(loop)));
    } else {
        unrolled->remainder = cut_remainder(loop, factor);
        unrolled->loop = widen(loop, factor);
    }
    return true;
}
