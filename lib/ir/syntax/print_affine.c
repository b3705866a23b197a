/* Writes affine expressions, maps and integer sets, so that they read back as the same trees. */
#include "ir/syntax/negation.h"
#include "ir/syntax/printer_state.h"

/* Without `operands`, leaves are written d0 and s0. */
typedef struct {
    Printer *p;
    Value **operands;
    int num_dims;
} Leaves;

static void print_expr(const Leaves *leaves, Expr *expr);

/* What gives `expr` when a minus sign is written before it, or NULL. */
static Expr *without_minus(Expr *expr)
{
    Expr *factor = expr->kind == EXPR_MUL ? expr->rhs : expr;
    if (!expr_is_constant(factor) || factor->number >= 0 || factor->number == INT64_MIN)
        return NULL;
    Expr *positive = expr_constant(-factor->number);
    if (factor != expr)
        positive = factor->number == -1 ? expr->lhs : expr_node(EXPR_MUL, expr->lhs, positive);
    return written_negation(positive) == expr ? positive : NULL;
}

static void print_grouped(const Leaves *leaves, Expr *expr, bool parenthesized)
{
    put(leaves->p, parenthesized ? "(" : "");
    print_expr(leaves, expr);
    put(leaves->p, parenthesized ? ")" : "");
}

static void print_leaf(const Leaves *leaves, Expr *expr)
{
    bool is_dim = expr->kind == EXPR_DIM;
    if (expr_is_constant(expr))
        print(leaves->p, "%d", expr->number);
    else if (!leaves->operands)
        print(leaves->p, is_dim ? "d%d" : "s%d", expr->number);
    else
        print(leaves->p, is_dim ? "%v" : "symbol(%v)",
              leaves->operands[expr->number + (is_dim ? 0 : leaves->num_dims)]);
}

static void print_expr(const Leaves *leaves, Expr *expr)
{
    static const char *const operators[] = {[EXPR_MUL] = " * ",
                                            [EXPR_FLOORDIV] = " floordiv ",
                                            [EXPR_CEILDIV] = " ceildiv ",
                                            [EXPR_MOD] = " mod "};
    /* The least integer has no literal. */
    if (expr_is(expr, INT64_MIN)) {
        print(leaves->p, "%d - 1", INT64_MIN + 1);
    } else if (!expr->lhs) {
        print_leaf(leaves, expr);
    } else if (expr->kind == EXPR_ADD) {
        Expr *subtracted = without_minus(expr->rhs), *rhs = subtracted ? subtracted : expr->rhs;
        print_expr(leaves, expr->lhs);
        put(leaves->p, subtracted ? " - " : " + ");
        print_grouped(leaves, rhs, rhs->kind == EXPR_ADD || expr_is(rhs, INT64_MIN));
    } else if (without_minus(expr) == expr->lhs) {
        put_char(leaves->p, '-');
        print_grouped(leaves, expr->lhs, expr->lhs->lhs || expr_is_constant(expr->lhs));
    } else {
        print_grouped(leaves, expr->lhs, expr->lhs->lhs || expr_is(expr->lhs, INT64_MIN));
        put(leaves->p, operators[expr->kind]);
        print_grouped(leaves, expr->rhs, expr->rhs->lhs || expr_is(expr->rhs, INT64_MIN));
    }
}

void print_expr_of_values(Printer *p, Expr *expr, Values operands, int num_dims)
{
    print_expr(&(Leaves){p, operands.at, num_dims}, expr);
}

static void print_inputs(Printer *p, AffineMap *map)
{
    put_char(p, '(');
    for (int64_t i = 0; i < map->num_dims; i++)
        print(p, i ? ", d%d" : "d%d", i);
    put_char(p, ')');
    for (int64_t i = 0; i < map->num_symbols; i++)
        print(p, i ? ", s%d" : "[s%d", i);
    if (map->num_symbols)
        put_char(p, ']');
}

static void write_map(Printer *p, const void *item)
{
    AffineMap *map = item;
    put(p, "affine_map<");
    print_inputs(p, map);
    put(p, " -> (");
    for (int i = 0; i < map->count; i++) {
        put_separator(p, i);
        print_expr(&(Leaves){.p = p}, map->results[i]);
    }
    put(p, ")>");
}

void print_affine_map(Printer *p, AffineMap *map)
{
    print_remembered(p, map, write_map);
}

void print_integer_set(Printer *p, Attr *set)
{
    put(p, "affine_set<");
    print_inputs(p, set->map);
    put(p, " : (");
    for (int i = 0; i < set->map->count; i++) {
        put_separator(p, i);
        print_expr(&(Leaves){.p = p}, set->map->results[i]);
        put(p, set->bits >> i & 1 ? " == 0" : " >= 0");
    }
    put(p, ")>");
}
