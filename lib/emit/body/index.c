/* Index arithmetic, kept as canonical expressions over C variables until an address needs it. */
#include <inttypes.h>

#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "emit/body/printer.h"

/* Nodes of an expression that is still repeated at each use. */
enum { LARGEST_INLINED = 20 };

Expr *expr_of(Printer *p, Value *value)
{
    Binding *binding = binding_of(p, value);
    if (binding->index)
        return binding->index;
    Expr *leaf = expr_value(value);
    map_put(&p->leaf_names, leaf, simple_text_of(p, value));
    return leaf;
}

Expr *named_leaf(Printer *p, const char *name)
{
    Expr *leaf = expr_symbol(p->symbols++);
    map_put(&p->leaf_names, leaf, name);
    return leaf;
}

static bool is_at_least(Expr *expr, int64_t least)
{
    int64_t bound;
    return lower_bound(index_refresh(expr), &bound) && bound >= least;
}

static const char *division_text(Printer *p, Expr *atom)
{
    const char *a = expr_text(p, atom->lhs), *b = expr_text(p, atom->rhs);
    bool is_plain = is_at_least(atom->rhs, 1) && is_at_least(atom->lhs, 0);
    if (atom->kind == EXPR_MOD)
        return is_plain ? FILL("$0 % $1", a, b) : APPLY(runtime_rows(), "modulo", a, b);
    if (atom->kind == EXPR_FLOORDIV)
        return is_plain ? FILL("$0 / $1", a, b) : APPLY(runtime_rows(), "floor divide", a, b);
    if (!is_plain || atom->rhs->lhs || atom->rhs->number > INT32_MAX)
        return APPLY(runtime_rows(), "ceil divide", a, b);
    return FILL("$0 / $1", expr_text(p, expr_plus(expr_add(atom->lhs, atom->rhs), -1)), b);
}

static const char *atom_text(Printer *p, Expr *atom)
{
    if (!atom->lhs)
        return map_get(&p->leaf_names, atom);
    if (atom->kind != EXPR_MUL && atom->kind != EXPR_MIN && atom->kind != EXPR_MAX)
        return division_text(p, atom);
    const char *a = expr_text(p, atom->lhs), *b = expr_text(p, atom->rhs);
    if (atom->kind == EXPR_MUL)
        return atom->rhs->kind == EXPR_MUL ? FILL("$0 * $1", b, a) : FILL("$0 * $1", a, b);
    return APPLY(scalar_rows(index_type()), atom->kind == EXPR_MIN ? "arith.minsi" : "arith.maxsi",
                 a, b);
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* As an address is written: what is added before what is taken away, long strides first. */
static bool goes_before(Term a, Term b)
{
    if ((a.factor < 0) != (b.factor < 0))
        return b.factor < 0;
    if ((a.atom->kind == EXPR_MUL) != (b.atom->kind == EXPR_MUL))
        return a.atom->kind == EXPR_MUL;
    return magnitude(a.factor) > magnitude(b.factor);
}

static void sort_terms(Sum *sum)
{
    for (int i = 1; i < sum->terms.count; i++) {
        for (int j = i; j && goes_before(sum->terms.at[j], sum->terms.at[j - 1]); j--) {
            Term earlier = sum->terms.at[j - 1];
            sum->terms.at[j - 1] = sum->terms.at[j];
            sum->terms.at[j] = earlier;
        }
    }
}

/* `total` and `atom` may be NULL. */
static const char *with_term(const char *total, int64_t factor, const char *atom)
{
    bool subtracts = total && factor < 0 && factor != INT64_MIN;
    factor = subtracts ? -factor : factor;
    const char *term = !atom          ? int_literal(factor)
                       : factor == 1  ? atom
                       : factor == -1 ? FILL("-$0", atom)
                                      : FILL("$0 * $1", int_literal(factor), atom);
    return total ? FILL(subtracts ? "$0 - $1" : "$0 + $1", total, term) : term;
}

const char *expr_text(Printer *p, Expr *expr)
{
    Sum sum = sum_of(expr);
    sort_terms(&sum);
    bool constant_leads = !sum.terms.count || (sum.terms.at[0].factor < 0 && sum.constant > 0);
    const char *total = constant_leads ? int_literal(sum.constant) : NULL;
    for (int i = 0; i < sum.terms.count; i++)
        total = with_term(total, sum.terms.at[i].factor, atom_text(p, sum.terms.at[i].atom));
    return constant_leads || !sum.constant ? total : with_term(total, sum.constant, NULL);
}

Expr *as_leaf(Printer *p, Expr *expr, const char *wanted)
{
    return expr->lhs ? named_leaf(p, declare_constant(p, "int64_t", wanted, expr_text(p, expr)))
                     : expr;
}

static bool is_polynomial(Expr *expr)
{
    return !expr->lhs || ((expr->kind == EXPR_ADD || expr->kind == EXPR_MUL) &&
                          is_polynomial(expr->lhs) && is_polynomial(expr->rhs));
}

/* An upper bound of the magnitude of `expr` and of its parts, as a double. Symbols are sizes. */
static const char *estimate_text(Printer *p, Expr *expr)
{
    if (expr_is_constant(expr))
        return formatted("%" PRIu64 ".0", magnitude(expr->number));
    if (!expr->lhs)
        return FILL(expr->kind == EXPR_SYMBOL ? "(double)$0" : "fabs((double)$0)",
                    atom_text(p, expr));
    const char *a = estimate_text(p, expr->lhs), *b = estimate_text(p, expr->rhs);
    bool divides =
        expr->kind == EXPR_FLOORDIV || expr->kind == EXPR_CEILDIV || expr->kind == EXPR_MOD;
    return divides ? a : FILL(expr->kind == EXPR_MUL ? "$0 * $1" : "$0 + $1", a, b);
}

void guard_size(Printer *p, Expr *expr)
{
    if (p->returns == RETURNS_SIZE && expr->lhs)
        print_guard(p, FILL("$0 > 0x1p62", estimate_text(p, expr)), NULL, "would overflow");
}

void define_index(Printer *p, Value *value, Expr *expr)
{
    bool is_worth_a_name = expr->size > LARGEST_INLINED || !is_polynomial(expr) ||
                           (value->name && expr->lhs && !has_one_use(value));
    if (!is_worth_a_name) {
        binding_of(p, value)->index = expr;
        return;
    }
    guard_size(p, expr);
    define_value(p, value, expr_text(p, expr));
}

static bool is_sum_or_product(const Op *op)
{
    Ints kinds = INTS(ARITH_ADDI, ARITH_SUBI, ARITH_MULI, INDEX_ADD, INDEX_SUB, INDEX_MUL);
    return ints_find(kinds, op->kind) >= 0 && is_index(result(op, 0)->type);
}

static bool is_address_use(Printer *p, const Use *use)
{
    Access access;
    const Op *user = use->user;
    if (is_sum_or_product(user))
        return binding_of(p, result(user, 0))->is_address;
    if (user->kind == SCF_FOR)
        return use_index(use) < FOR_BOUNDS;
    if (user->kind == MEMREF_STORE)
        return use_index(use) > 0;
    if (find_access(user, &access))
        return use_index(use) != access.padding;
    return user->kind == MEMREF_LOAD || user->kind == AFFINE_APPLY || has_trait(user, VIEW);
}

void mark_addresses(Printer *p, const Op *function)
{
    Ops ops = ops_within(function);
    for (int i = ops.count - 1; i >= 0; i--) {
        if (!is_sum_or_product(ops.at[i]))
            continue;
        bool is_address = true;
        FOR_USES (use, result(ops.at[i], 0))
            is_address = is_address && is_address_use(p, use);
        binding_of(p, result(ops.at[i], 0))->is_address = is_address;
    }
}

static bool is_bounded(Value *value)
{
    int64_t bound;
    Expr *expr = index_of(value);
    return lower_bound(expr, &bound) && upper_bound(expr, &bound);
}

static Expr *affine_expr(Printer *p, const Op *op)
{
    Exprs operands = ZEROED(Exprs, op->num_operands);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = expr_of(p, operand(op, i));
    Exprs results = map_apply(op_attr(op, "map")->map, operands);
    Expr *total = results.at[0];
    for (int i = 1; i < results.count; i++) {
        total = total->size > LARGEST_INLINED ? as_leaf(p, total, "limit") : total;
        total = expr_binary(op->kind == AFFINE_MIN ? EXPR_MIN : EXPR_MAX, total, results.at[i]);
    }
    return total;
}

bool print_index_op(Printer *p, Op *op)
{
    if (op->kind == AFFINE_APPLY || op->kind == AFFINE_MIN || op->kind == AFFINE_MAX) {
        define_index(p, result(op, 0), affine_expr(p, op));
        return true;
    }
    if (!is_sum_or_product(op) ||
        (p->returns != RETURNS_SIZE && !binding_of(p, result(op, 0))->is_address &&
         !is_bounded(result(op, 0))))
        return false;
    Expr *a = expr_of(p, operand(op, 0)), *b = expr_of(p, operand(op, 1));
    bool adds = op->kind == ARITH_ADDI || op->kind == INDEX_ADD;
    bool subtracts = op->kind == ARITH_SUBI || op->kind == INDEX_SUB;
    define_index(p, result(op, 0),
                 adds        ? expr_add(a, b)
                 : subtracts ? expr_sub(a, b)
                             : expr_mul(a, b));
    return true;
}
