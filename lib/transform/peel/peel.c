/*
 *   for i = 0 to 10 step 4   =>   for i = 0 to 8 step 4
 *                                 for i = 8 to 10 step 4
 */
#include "transform/peel/peel.h"

#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "ir/capacity.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"

static Expr *split_point(const Op *loop, Peeling peeling)
{
    Expr *lower = index_of(for_lower(loop)), *step = index_of(for_step(loop));
    /* An empty loop may have upper < lower; both halves must stay empty. */
    Expr *end = index_simplify(expr_max(lower, index_of(for_upper(loop)))),
         *span = expr_sub(end, lower);
    if (peeling == PEEL_FIRST)
        return expr_min(expr_add(lower, step), end);
    if (peeling == PEEL_REMAINDER)
        return expr_sub(end, expr_binary(EXPR_MOD, span, step));
    Expr *last = expr_plus(end, -1);
    return expr_max(lower, expr_sub(last, expr_binary(EXPR_MOD, expr_sub(last, lower), step)));
}

/* Runs `second` on from where `first`, just before it, stops. */
static void chain(Op *first, Op *second, Value *split)
{
    set_operand(first, 1, split);
    set_operand(second, 0, split);
    for (int i = 0; i < first->num_results; i++) {
        if (first->results[i].uses)
            replace_uses(result(first, i), result(second, i));
        result(first, i)->name = NULL;
        set_operand(second, FOR_BOUNDS + i, result(first, i));
    }
}

Op *cut_loop(Op *loop, Expr *point, bool copy_first)
{
    Value *split = build_index(builder_before(loop), index_simplify(point));
    Op *copy = build_clone(copy_first ? builder_before(loop) : builder_after(loop), loop, NULL);
    chain(copy_first ? copy : loop, copy_first ? loop : copy, split);
    return copy;
}

static bool check_peelable(const Op *loop, Diagnostic *why)
{
    if (loop->kind != SCF_FOR)
        return refuse(why, loop, "expected scf.for, found %s", loop->name);
    return (is_index(for_lower(loop)->type) && !op_attr(loop, "unsignedCmp")) ||
           refuse(why, loop, "cannot peel: the loop does not count in signed index values");
}

bool peel_loop(Op *loop, Peeling peeling, Op **peeled, Diagnostic *why)
{
    if (!check_peelable(loop, why))
        return false;
    *peeled = cut_loop(loop, split_point(loop, peeling), peeling == PEEL_FIRST);
    return true;
}

/* Drops each side of a min or max that cannot win where `slack` is not negative. */
static Expr *with_slack(Expr *expr, Expr *slack)
{
    if (expr->kind != EXPR_MIN && expr->kind != EXPR_MAX)
        return expr;
    Expr *lhs = with_slack(expr->lhs, slack), *rhs = with_slack(expr->rhs, slack);
    if (is_at_most(expr_add(lhs, slack), rhs))
        return expr->kind == EXPR_MIN ? lhs : rhs;
    if (is_at_most(expr_add(rhs, slack), lhs))
        return expr->kind == EXPR_MIN ? rhs : lhs;
    return expr_binary(expr->kind, lhs, rhs);
}

/* The new bounds alone do not always show that a whole step fits below `old_upper`. */
static void assume_full_steps(Op *loop, Expr *old_upper)
{
    Expr *next = expr_add(expr_value(for_index(loop)), index_of(for_step(loop)));
    Ops ops = ops_within(loop);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        bool is_extremum = op->kind == AFFINE_MIN || op->kind == AFFINE_MAX ||
                           op->kind == ARITH_MINSI || op->kind == ARITH_MAXSI;
        if (!is_extremum || !is_index(result(op, 0)->type))
            continue;
        Expr *written = index_of(result(op, 0));
        Expr *folded = with_slack(written, expr_sub(old_upper, next));
        if (folded != written && !is_invariant_in(written, loop))
            replace_op(op, VALUES(build_index(builder_before(op), folded)));
    }
}

static bool needs_peeling(const Op *loop, Peeling peeling)
{
    Expr *span = expr_sub(index_of(for_upper(loop)), index_of(for_lower(loop)));
    Expr *step = index_of(for_step(loop));
    if (peeling != PEEL_REMAINDER)
        return !is_at_most(span, step);
    return span != step && !is_at_most(expr_plus(span, 1), step) &&
           !expr_is(index_simplify(expr_binary(EXPR_MOD, span, step)), 0);
}

bool peel_if_useful(Op *loop, Peeling peeling, Op **peeled, Diagnostic *why)
{
    *peeled = NULL;
    if (!check_peelable(loop, why))
        return false;
    if (!needs_peeling(loop, peeling))
        return true;
    if (ops_within(loop).count > MAX_UNROLLED_OPS)
        return refuse(why, loop, "cannot peel: it holds more than %d ops; peel fewer loops in it",
                      MAX_UNROLLED_OPS);
    Expr *upper = index_of(for_upper(loop));
    peel_loop(loop, peeling, peeled, why);
    tag_as_tail(*peeled);
    if (peeling == PEEL_REMAINDER)
        assume_full_steps(loop, upper);
    /* A tagged loop is not inlined, and its tile would stay dynamic. */
    if (runs_exactly_once(*peeled))
        replace_uses_within(for_index(*peeled), for_lower(*peeled), *peeled);
    return true;
}
