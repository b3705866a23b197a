/*
 * A bound is found by eliminating one atom of the sum at a time, innermost loop first, and putting
 * its own symbolic bound in its place. Equal terms then cancel: with i < n, n - i is at least 1.
 */
#include "analysis/bounds.h"

#include <math.h>

#include "dialect/scf/build.h"
#include "support/integer.h"

enum { FUEL = 200 };
#define NO_BOUND INT64_MIN

static int nesting_of(Expr *expr)
{
    if (expr->lhs)
        return (int)max_int(nesting_of(expr->lhs), nesting_of(expr->rhs));
    int nesting = 0;
    Block *block = expr->value ? value_block(expr->value) : NULL;
    for (Op *op = block ? block_owner(block) : NULL; op; op = op_parent(op))
        nesting++;
    return nesting;
}

/* Within one loop, what is built from a leaf goes before the leaf. */
static Term innermost_term(Sum sum)
{
    int best = 0, best_rank = -1;
    for (int i = 0; i < sum.terms.count; i++) {
        Expr *atom = sum.terms.at[i].atom;
        int rank = 2 * nesting_of(atom) + (atom->lhs != NULL);
        if (rank >= best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return sum.terms.at[best];
}

static double magnitude(Expr *expr)
{
    Sum sum = sum_of(expr);
    double largest = fabs((double)sum.constant);
    for (int i = 0; i < sum.terms.count; i++)
        largest = fmax(largest, fabs((double)sum.terms.at[i].factor));
    return largest;
}

static int64_t least(Expr *expr, int *fuel);

/* The least that `rest + factor * value` can be. */
static int64_t least_with(Expr *rest, int64_t factor, Expr *value, int *fuel)
{
    if (magnitude(rest) + fabs((double)factor) * magnitude(value) > 0x1p60)
        return NO_BOUND;
    return least(expr_add(rest, expr_times(value, factor)), fuel);
}

static int64_t least_with_index(Expr *rest, int64_t factor, IndexRange range, int *fuel)
{
    Expr *lower = range.lower, *upper = range.upper;
    if (factor > 0)
        return least_with(rest, factor, lower, fuel);
    Expr *step = range.step, *span = expr_sub(upper, lower);
    if (magnitude(lower) + magnitude(upper) > 0x1p60)
        return NO_BOUND;
    int64_t stride =
        expr_is_constant(step) && step->number > 0 && step->number <= INT32_MAX ? step->number : 1;
    int64_t slack = is_multiple_of(span, stride) ? stride : 1;
    int64_t by_upper = least_with(rest, factor, expr_plus(upper, -slack), fuel);
    int64_t negated_span = slack == stride ? NO_BOUND : least(expr_times(span, -1), fuel);
    if (negated_span == NO_BOUND)
        return by_upper;
    Expr *last = expr_plus(lower, floor_div(-negated_span - 1, stride) * stride);
    return max_int(by_upper, least_with(rest, factor, last, fuel));
}

static int64_t least_with_value(Expr *rest, int64_t factor, const Value *value, int *fuel)
{
    IndexRange range;
    if (range_of_index(value, &range))
        return least_with_index(rest, factor, range, fuel);
    return factor > 0 && defined_by(value, VECTOR_VSCALE)
               ? least_with(rest, factor, expr_constant(1), fuel)
               : NO_BOUND;
}

static int64_t least_with_remainder(Expr *rest, int64_t factor, Expr *atom, int *fuel)
{
    if (factor > 0)
        return least(rest, fuel);
    int64_t by_divisor = least_with(rest, factor, expr_plus(atom->rhs, -1), fuel);
    if (least(atom->lhs, fuel) < 0)
        return by_divisor;
    return max_int(by_divisor, least_with(rest, factor, atom->lhs, fuel));
}

static int64_t least_with_quotient(Expr *rest, int64_t factor, Expr *atom, int *fuel)
{
    int64_t divisor = atom->rhs->number, sign = atom->kind == EXPR_FLOORDIV ? 1 : -1;
    if (factor % divisor == 0) {
        Expr *remainder = expr_binary(EXPR_MOD, expr_times(atom->lhs, sign), atom->rhs);
        return least_with(rest, factor / divisor, expr_sub(atom->lhs, expr_times(remainder, sign)),
                          fuel);
    }
    int64_t extreme = least(factor > 0 ? atom->lhs : expr_times(atom->lhs, -1), fuel);
    if (extreme == NO_BOUND)
        return NO_BOUND;
    Expr *dividend = expr_constant(factor > 0 ? extreme : -extreme);
    return least_with(rest, factor, expr_binary(atom->kind, dividend, atom->rhs), fuel);
}

static int64_t least(Expr *expr, int *fuel)
{
    if (expr_is_constant(expr))
        return expr->number;
    Sum sum = sum_of(expr);
    if (!sum.terms.count)
        return sum.constant;
    if (--*fuel < 0)
        return NO_BOUND;
    Term term = innermost_term(sum);
    Expr *atom = term.atom, *rest = expr_sub(expr, expr_times(atom, term.factor));
    bool has_divisor = atom->rhs && expr_is_constant(atom->rhs) && atom->rhs->number > 0;
    switch (atom->kind) {
    case EXPR_VALUE:
        return least_with_value(rest, term.factor, atom->value, fuel);
    case EXPR_EXTENT:
        return term.factor > 0 ? least(rest, fuel) : NO_BOUND;
    case EXPR_MUL:
        return term.factor > 0 && least(atom->lhs, fuel) >= 0 && least(atom->rhs, fuel) >= 0
                   ? least(rest, fuel)
                   : NO_BOUND;
    case EXPR_MIN:
    case EXPR_MAX: {
        int64_t a = least_with(rest, term.factor, atom->lhs, fuel);
        int64_t b = least_with(rest, term.factor, atom->rhs, fuel);
        return (atom->kind == EXPR_MIN) == (term.factor > 0) ? min_int(a, b) : max_int(a, b);
    }
    case EXPR_MOD:
        return has_divisor ? least_with_remainder(rest, term.factor, atom, fuel) : NO_BOUND;
    case EXPR_FLOORDIV:
    case EXPR_CEILDIV:
        return has_divisor ? least_with_quotient(rest, term.factor, atom, fuel) : NO_BOUND;
    default:
        return NO_BOUND;
    }
}

bool lower_bound(Expr *expr, int64_t *bound)
{
    *bound = least(expr, &(int){FUEL});
    return *bound != NO_BOUND;
}

bool upper_bound(Expr *expr, int64_t *bound)
{
    if (!lower_bound(expr_times(expr, -1), bound))
        return false;
    *bound = -*bound;
    return true;
}

bool is_at_most(Expr *a, Expr *b)
{
    if (expr_is_constant(a) && expr_is_constant(b))
        return a->number <= b->number;
    return a == b || least_with(b, -1, a, &(int){FUEL}) >= 0;
}

static bool is_multiple(Expr *expr, int64_t divisor, int *fuel);

static bool atom_is_multiple(Expr *atom, int64_t divisor, int *fuel)
{
    IndexRange range;
    if (atom->kind == EXPR_VALUE && range_of_index(atom->value, &range))
        return is_multiple(range.step, divisor, fuel) && is_multiple(range.lower, divisor, fuel);
    if (atom->kind == EXPR_MUL)
        return is_multiple(atom->lhs, divisor, fuel) || is_multiple(atom->rhs, divisor, fuel);
    bool follows_both = atom->kind == EXPR_MIN || atom->kind == EXPR_MAX || atom->kind == EXPR_MOD;
    return follows_both && is_multiple(atom->lhs, divisor, fuel) &&
           is_multiple(atom->rhs, divisor, fuel);
}

static bool is_multiple(Expr *expr, int64_t divisor, int *fuel)
{
    Expr *remainder = expr_binary(EXPR_MOD, expr, expr_constant(divisor));
    if (expr_is_constant(remainder))
        return remainder->number == 0;
    Sum sum = sum_of(remainder->lhs);
    if (sum.constant || --*fuel < 0)
        return false;
    for (int i = 0; i < sum.terms.count; i++) {
        int64_t shared =
            greatest_common_divisor(divisor, floor_mod(sum.terms.at[i].factor, divisor));
        if (!atom_is_multiple(sum.terms.at[i].atom, divisor / shared, fuel))
            return false;
    }
    return true;
}

bool is_multiple_of(Expr *expr, int64_t divisor)
{
    return divisor == 1 || (divisor > 0 && is_multiple(expr, divisor, &(int){FUEL}));
}

static Expr *simplify_division(Expr *atom)
{
    int64_t divisor = atom->rhs->number, low, high;
    if (atom->kind == EXPR_MOD && is_multiple_of(atom->lhs, divisor))
        return expr_constant(0);
    if (!lower_bound(atom->lhs, &low) || !upper_bound(atom->lhs, &high))
        return atom;
    if (atom->kind == EXPR_CEILDIV)
        return ceil_div(low, divisor) == ceil_div(high, divisor)
                   ? expr_constant(ceil_div(low, divisor))
                   : atom;
    int64_t quotient = floor_div(low, divisor);
    if (quotient != floor_div(high, divisor))
        return atom;
    return atom->kind == EXPR_MOD ? expr_plus(atom->lhs, -quotient * divisor)
                                  : expr_constant(quotient);
}

Expr *index_simplify(Expr *expr)
{
    if (!expr->lhs)
        return expr;
    ExprKind kind = expr->kind;
    Expr *lhs = index_simplify(expr->lhs), *rhs = index_simplify(expr->rhs);
    if (kind == EXPR_MIN || kind == EXPR_MAX) {
        if (is_at_most(lhs, rhs))
            return kind == EXPR_MIN ? lhs : rhs;
        if (is_at_most(rhs, lhs))
            return kind == EXPR_MIN ? rhs : lhs;
    }
    expr = expr_binary(kind, lhs, rhs);
    bool divides =
        expr->kind == EXPR_FLOORDIV || expr->kind == EXPR_CEILDIV || expr->kind == EXPR_MOD;
    return divides && expr_is_constant(expr->rhs) && expr->rhs->number > 0 ? simplify_division(expr)
                                                                           : expr;
}

Expr *trip_count(const Op *loop)
{
    Expr *span = expr_sub(index_of(for_upper(loop)), index_of(for_lower(loop)));
    return index_simplify(expr_binary(EXPR_CEILDIV, span, index_of(for_step(loop))));
}

bool runs_at_least_once(const Op *loop)
{
    Expr *lower = index_of(for_lower(loop)), *upper = index_of(for_upper(loop));
    if (op_attr(loop, "unsignedCmp"))
        return false;
    if (expr_is_constant(lower) && expr_is_constant(upper))
        return lower->number < upper->number;
    return is_at_most(expr_plus(lower, 1), upper);
}

bool has_one_trip(IndexRange range)
{
    return magnitude(range.lower) + magnitude(range.upper) <= 0x1p60 &&
           is_at_most(expr_plus(range.lower, 1), range.upper) &&
           is_at_most(expr_sub(range.upper, range.lower), range.step);
}

bool runs_exactly_once(const Op *loop)
{
    IndexRange range;
    return range_of_index(for_index(loop), &range) && has_one_trip(range);
}
