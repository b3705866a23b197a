/* Bounds the size of an allocation by something that follows from the function's arguments. */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/scf/build.h"
#include "emit/prepare/preparer.h"

enum { MAX_DEPTH = 64 };
enum { UNKNOWN, IN_PROLOGUE, STAYS };

static bool may_run_early(const Prologue *prologue, const Op *op)
{
    if (op->kind == FUNC_CALL)
        return callee_of(prologue->preparer, op)->is_query;
    return !op->num_regions && is_speculatable(op);
}

static bool move_to_prologue(Prologue *prologue, Value *value, int depth)
{
    Op *op = value->op;
    if (!op)
        return value->block == prologue->at->block;
    int64_t verdict = map_get_int(&prologue->verdicts, op);
    if (verdict != UNKNOWN)
        return verdict == IN_PROLOGUE;
    bool moves = depth < MAX_DEPTH && may_run_early(prologue, op);
    for (int i = 0; moves && i < op->num_operands; i++)
        moves = move_to_prologue(prologue, operand(op, i), depth + 1);
    if (moves)
        move_op(op, prologue->at);
    map_put_int(&prologue->verdicts, op, moves ? IN_PROLOGUE : STAYS);
    return moves;
}

static bool divides(Expr *expr)
{
    return expr->kind == EXPR_FLOORDIV || expr->kind == EXPR_CEILDIV || expr->kind == EXPR_MOD;
}

static bool has_positive_constant(Expr *expr)
{
    return expr_is_constant(expr->rhs) && expr->rhs->number > 0;
}

static bool is_known(Prologue *prologue, Expr *expr)
{
    if (!expr->lhs)
        return !expr->value || move_to_prologue(prologue, expr->value, 0);
    return (!divides(expr) || has_positive_constant(expr)) && is_known(prologue, expr->lhs) &&
           is_known(prologue, expr->rhs);
}

typedef struct {
    Prologue *prologue;
    int fuel;
} Search;

/* An upper or lower bound, or NULL. */
static Expr *extreme(Search *search, Expr *expr, bool is_upper);

static Expr *extreme_of_index(Search *search, Expr *leaf, bool is_upper)
{
    Op *loop = leaf->kind == EXPR_VALUE ? loop_of_index(leaf->value) : NULL;
    if (!loop || op_attr(loop, "unsignedCmp"))
        return NULL;
    Expr *end = is_upper ? expr_plus(index_of(for_upper(loop)), -1) : index_of(for_lower(loop));
    return extreme(search, end, is_upper);
}

static Expr *extreme_of_parts(Search *search, Expr *expr, bool is_upper)
{
    if (!expr->lhs)
        return extreme_of_index(search, expr, is_upper);
    bool scales = expr->kind == EXPR_MUL && expr_is_constant(expr->rhs);
    bool is_monotone = expr->kind == EXPR_ADD || expr->kind >= EXPR_MIN || scales ||
                       (divides(expr) && expr->kind != EXPR_MOD && has_positive_constant(expr));
    if (!is_monotone)
        return NULL;
    Expr *lhs = extreme(search, expr->lhs, is_upper != (scales && expr->rhs->number < 0));
    Expr *rhs = extreme(search, expr->rhs, is_upper);
    if (lhs && rhs)
        return expr_binary(expr->kind, lhs, rhs);
    return expr->kind != (is_upper ? EXPR_MIN : EXPR_MAX) ? NULL : lhs ? lhs : rhs;
}

static Expr *extreme(Search *search, Expr *expr, bool is_upper)
{
    if (is_known(search->prologue, expr))
        return expr;
    Expr *found = --search->fuel > 0 ? extreme_of_parts(search, expr, is_upper) : NULL;
    int64_t constant;
    if (!(is_upper ? upper_bound : lower_bound)(expr, &constant))
        return found;
    if (!found)
        return expr_constant(constant);
    return index_simplify((is_upper ? expr_min : expr_max)(found, expr_constant(constant)));
}

Expr *bound_in_prologue(Prologue *prologue, Expr *size)
{
    Expr *bound = extreme(&(Search){prologue, 100}, size, true);
    return bound ? index_simplify(expr_max(bound, expr_constant(0))) : NULL;
}
