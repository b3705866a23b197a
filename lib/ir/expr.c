#include "ir/expr.h"

#include "ir/op.h"
#include "support/integer.h"
#include "support/intern.h"

static Expr *leaf(ExprKind kind, int64_t number, Value *value)
{
    struct ExprData data = {.kind = kind, .size = 1, .number = number, .value = value};
    return intern(&data, sizeof data);
}

Expr *expr_constant(int64_t number)
{
    return leaf(EXPR_CONSTANT, number, NULL);
}

Expr *expr_dim(int position)
{
    return leaf(EXPR_DIM, position, NULL);
}

Expr *expr_symbol(int position)
{
    return leaf(EXPR_SYMBOL, position, NULL);
}

Expr *expr_value(Value *value)
{
    return leaf(EXPR_VALUE, 0, value);
}

Expr *expr_extent(Value *shaped, int dim)
{
    return leaf(EXPR_EXTENT, dim, shaped);
}

Expr *expr_node(ExprKind kind, Expr *lhs, Expr *rhs)
{
    int size = (int)min_int((int64_t)lhs->size + rhs->size + 1, INT32_MAX);
    struct ExprData data = {.kind = kind, .size = size, .lhs = lhs, .rhs = rhs};
    return intern(&data, sizeof data);
}

static int compare_ints(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare(Expr *a, Expr *b)
{
    if (a == b)
        return 0;
    if (a->kind != b->kind)
        return compare_ints(a->kind, b->kind);
    if (a->lhs)
        return a->lhs != b->lhs ? compare(a->lhs, b->lhs) : compare(a->rhs, b->rhs);
    if (a->value != b->value)
        return compare_ints(a->value->id, b->value->id);
    return compare_ints(a->number, b->number);
}

static void add_term(Sum *sum, Expr *atom, int64_t factor)
{
    int place = 0;
    while (place < sum->terms.count && compare(sum->terms.at[place].atom, atom) < 0)
        place++;
    if (place == sum->terms.count || sum->terms.at[place].atom != atom) {
        PUSH(sum->terms, (Term){0});
        for (int i = sum->terms.count - 1; i > place; i--)
            sum->terms.at[i] = sum->terms.at[i - 1];
        sum->terms.at[place] = (Term){atom, 0};
    }
    sum->terms.at[place].factor = wrapping_add(sum->terms.at[place].factor, factor);
    if (sum->terms.at[place].factor)
        return;
    sum->terms.count--;
    for (int i = place; i < sum->terms.count; i++)
        sum->terms.at[i] = sum->terms.at[i + 1];
}

static void accumulate(Sum *sum, Expr *expr, int64_t factor)
{
    if (expr_is_constant(expr)) {
        sum->constant = wrapping_add(sum->constant, wrapping_mul(factor, expr->number));
    } else if (expr->kind == EXPR_ADD) {
        accumulate(sum, expr->lhs, factor);
        accumulate(sum, expr->rhs, factor);
    } else if (expr->kind == EXPR_MUL && expr_is_constant(expr->rhs)) {
        accumulate(sum, expr->lhs, wrapping_mul(factor, expr->rhs->number));
    } else if (expr->kind == EXPR_MUL && expr_is_constant(expr->lhs)) {
        accumulate(sum, expr->rhs, wrapping_mul(factor, expr->lhs->number));
    } else {
        add_term(sum, expr, factor);
    }
}

Sum sum_of(Expr *expr)
{
    Term room[8];
    Sum sum = {.terms = {room, 0, COUNT_OF(room)}};
    accumulate(&sum, expr, 1);
    sum.terms.at = arena_copy(sum.terms.at, (size_t)sum.terms.count * sizeof(Term));
    sum.terms.capacity = 0;
    return sum;
}

static Expr *from_sum(Sum sum)
{
    Expr *total = NULL;
    for (int i = 0; i < sum.terms.count; i++) {
        Term term = sum.terms.at[i];
        Expr *product = term.factor == 1
                            ? term.atom
                            : expr_node(EXPR_MUL, term.atom, expr_constant(term.factor));
        total = total ? expr_node(EXPR_ADD, total, product) : product;
    }
    if (!total)
        return expr_constant(sum.constant);
    return sum.constant ? expr_node(EXPR_ADD, total, expr_constant(sum.constant)) : total;
}

static Expr *add_scaled(Expr *a, Expr *b, int64_t factor)
{
    Term room[8];
    Sum sum = {.terms = {room, 0, COUNT_OF(room)}};
    accumulate(&sum, a, 1);
    accumulate(&sum, b, factor);
    return from_sum(sum);
}

Expr *expr_add(Expr *a, Expr *b)
{
    return expr_is(b, 0) ? a : expr_is(a, 0) ? b : add_scaled(a, b, 1);
}

Expr *expr_sub(Expr *a, Expr *b)
{
    return expr_is(b, 0) ? a : add_scaled(a, b, -1);
}

Expr *expr_plus(Expr *a, int64_t constant)
{
    return constant ? expr_add(a, expr_constant(constant)) : a;
}

Expr *expr_times(Expr *a, int64_t factor)
{
    return factor == 1 ? a : add_scaled(expr_constant(0), a, factor);
}

static Expr *commutative_node(ExprKind kind, Expr *a, Expr *b)
{
    return compare(a, b) < 0 ? expr_node(kind, a, b) : expr_node(kind, b, a);
}

Expr *expr_mul(Expr *a, Expr *b)
{
    if (expr_is_constant(b))
        return expr_times(a, b->number);
    return expr_is_constant(a) ? expr_times(b, a->number) : commutative_node(EXPR_MUL, a, b);
}

static Expr *extremum(ExprKind kind, Expr *a, Expr *b)
{
    if (expr_is_constant(expr_sub(a, b)))
        return (sum_of(a).constant < sum_of(b).constant) == (kind == EXPR_MIN) ? a : b;
    return commutative_node(kind, a, b);
}

Expr *expr_min(Expr *a, Expr *b)
{
    return extremum(EXPR_MIN, a, b);
}

Expr *expr_max(Expr *a, Expr *b)
{
    return extremum(EXPR_MAX, a, b);
}

static int64_t divide(ExprKind kind, int64_t a, int64_t b)
{
    return kind == EXPR_FLOORDIV  ? floor_div(a, b)
           : kind == EXPR_CEILDIV ? ceil_div(a, b)
                                  : floor_mod(a, b);
}

/* Modulo 4, `x mod 8` is as good as `x`. */
static Expr *without_inner_mods(Expr *dividend, int64_t divisor)
{
    Sum sum = sum_of(dividend), plain = {.constant = sum.constant};
    for (int i = 0; i < sum.terms.count; i++) {
        Expr *atom = sum.terms.at[i].atom;
        bool redundant = atom->kind == EXPR_MOD && expr_is_constant(atom->rhs) &&
                         atom->rhs->number > 0 && atom->rhs->number % divisor == 0;
        accumulate(&plain, redundant ? without_inner_mods(atom->lhs, divisor) : atom,
                   sum.terms.at[i].factor);
    }
    return from_sum(plain);
}

/* Multiples of the divisor leave the division: (4i + j) floordiv 4 is i + j floordiv 4. */
static Expr *division(ExprKind kind, Expr *dividend, Expr *by)
{
    if (!expr_is_constant(by) || by->number <= 0)
        return expr_node(kind, dividend, by);
    int64_t divisor = by->number;
    Sum sum = sum_of(kind == EXPR_MOD ? without_inner_mods(dividend, divisor) : dividend);
    Sum whole = {.constant = floor_div(sum.constant, divisor)};
    Sum rest = {.constant = floor_mod(sum.constant, divisor)};
    for (int i = 0; i < sum.terms.count; i++) {
        Term term = sum.terms.at[i];
        if (term.factor % divisor == 0)
            add_term(&whole, term.atom, term.factor / divisor);
        else
            add_term(&rest, term.atom, term.factor);
    }
    Expr *part = rest.terms.count ? expr_node(kind, from_sum(rest), by)
                                  : expr_constant(divide(kind, rest.constant, divisor));
    return kind == EXPR_MOD ? part : expr_add(from_sum(whole), part);
}

Expr *expr_binary(ExprKind kind, Expr *lhs, Expr *rhs)
{
    switch (kind) {
    case EXPR_ADD:
        return expr_add(lhs, rhs);
    case EXPR_MUL:
        return expr_mul(lhs, rhs);
    case EXPR_MIN:
    case EXPR_MAX:
        return extremum(kind, lhs, rhs);
    default:
        return division(kind, lhs, rhs);
    }
}

Exprs constant_exprs(Ints numbers)
{
    Exprs exprs = ZEROED(Exprs, numbers.count);
    for (int i = 0; i < numbers.count; i++)
        exprs.at[i] = expr_constant(numbers.at[i]);
    return exprs;
}

Exprs exprs_copy(Exprs list)
{
    return (Exprs){arena_copy(list.at, (size_t)list.count * sizeof(Expr *)), list.count, 0};
}

Expr *expr_map_leaves(Expr *expr, Expr *(*replace)(Expr *leaf, void *context), void *context)
{
    if (!expr->lhs)
        return expr_is_constant(expr) ? expr : replace(expr, context);
    Expr *lhs = expr_map_leaves(expr->lhs, replace, context);
    Expr *rhs = expr_map_leaves(expr->rhs, replace, context);
    return expr_binary(expr->kind, lhs, rhs);
}

static Expr *substitute_leaf(Expr *leaf, void *context)
{
    const Exprs *list = (const Exprs *)context + (leaf->kind == EXPR_SYMBOL);
    return !leaf->value && leaf->number < list->count ? list->at[leaf->number] : leaf;
}

Expr *expr_substitute(Expr *expr, Exprs dims, Exprs symbols)
{
    return expr_map_leaves(expr, substitute_leaf, (Exprs[]){dims, symbols});
}

Expr *expr_canonical(Expr *expr)
{
    return expr_substitute(expr, (Exprs){0}, (Exprs){0});
}

static Expr *replace_leaf(Expr *leaf, void *context)
{
    Expr **pair = context;
    return leaf == pair[0] ? pair[1] : leaf;
}

Expr *expr_replace(Expr *expr, Expr *leaf, Expr *replacement)
{
    return expr_map_leaves(expr, replace_leaf, (Expr *[]){leaf, replacement});
}

bool expr_contains(Expr *expr, Expr *leaf)
{
    return expr == leaf ||
           (expr->lhs && (expr_contains(expr->lhs, leaf) || expr_contains(expr->rhs, leaf)));
}

void expr_leaves(Expr *expr, Exprs *leaves)
{
    if (expr->lhs) {
        expr_leaves(expr->lhs, leaves);
        expr_leaves(expr->rhs, leaves);
        return;
    }
    for (int i = 0; i < leaves->count; i++)
        if (leaves->at[i] == expr)
            return;
    if (!expr_is_constant(expr))
        PUSH(*leaves, expr);
}

bool expr_evaluate(Expr *expr, const int64_t *dims, const int64_t *symbols, int64_t *result)
{
    if (!expr->lhs) {
        *result = expr->kind == EXPR_DIM      ? dims[expr->number]
                  : expr->kind == EXPR_SYMBOL ? symbols[expr->number]
                                              : expr->number;
        return true;
    }
    int64_t a, b;
    if (!expr_evaluate(expr->lhs, dims, symbols, &a) ||
        !expr_evaluate(expr->rhs, dims, symbols, &b))
        return false;
    if (expr->kind == EXPR_ADD || expr->kind == EXPR_MUL)
        *result = expr->kind == EXPR_ADD ? wrapping_add(a, b) : wrapping_mul(a, b);
    else if (b > 0)
        *result = divide(expr->kind, a, b);
    else
        return false;
    return true;
}
