/*
 * Integer expressions. With dims and symbols as leaves they are the results of affine maps; with
 * IR values as leaves they are how passes talk about offsets, sizes and bounds.
 *
 * They are interned, and every constructor but `expr_node` returns one canonical form (a sorted
 * sum of atoms), so `==` compares what it builds.
 */
#pragma once

#include "support/vec.h"

typedef const struct ExprData Expr;
typedef struct Value Value;
typedef VEC(Expr *) Exprs;
#define EXPRS(...) LIST(Exprs, Expr *, __VA_ARGS__)

typedef enum {
    EXPR_CONSTANT, /* number */
    EXPR_DIM,      /* a map's dim `number` */
    EXPR_SYMBOL,   /* a map's symbol `number` */
    EXPR_VALUE,    /* an index value */
    EXPR_EXTENT,   /* the size of dim `number` of a shaped value */
    EXPR_ADD,
    EXPR_MUL,
    EXPR_FLOORDIV,
    EXPR_CEILDIV,
    EXPR_MOD,
    EXPR_MIN, /* these two never appear in a map */
    EXPR_MAX,
} ExprKind;

struct ExprData {
    ExprKind kind;
    int size; /* nodes in the tree; saturates */
    int64_t number;
    Value *value;
    Expr *lhs, *rhs; /* NULL in a leaf */
};

Expr *expr_constant(int64_t number);
Expr *expr_dim(int position);
Expr *expr_symbol(int position);
Expr *expr_value(Value *value);
Expr *expr_extent(Value *shaped, int dim);
/* Exactly this node, unsimplified: for the parser, which never folds. */
Expr *expr_node(ExprKind kind, Expr *lhs, Expr *rhs);

Expr *expr_binary(ExprKind kind, Expr *lhs, Expr *rhs);
Expr *expr_add(Expr *a, Expr *b);
Expr *expr_sub(Expr *a, Expr *b);
Expr *expr_mul(Expr *a, Expr *b);
Expr *expr_min(Expr *a, Expr *b);
Expr *expr_max(Expr *a, Expr *b);
Expr *expr_plus(Expr *a, int64_t constant);
Expr *expr_times(Expr *a, int64_t factor);
Exprs constant_exprs(Ints numbers);
Exprs exprs_copy(Exprs list);

static inline bool expr_is_constant(Expr *expr)
{
    return expr->kind == EXPR_CONSTANT;
}
static inline bool expr_is(Expr *expr, int64_t number)
{
    return expr_is_constant(expr) && expr->number == number;
}

/* Rebuilds `expr` in canonical form with each leaf but the constants replaced by `replace(leaf)`.
 */
Expr *expr_map_leaves(Expr *expr, Expr *(*replace)(Expr *leaf, void *context), void *context);
/* Dims and symbols past the end of their list stay as they are. */
Expr *expr_substitute(Expr *expr, Exprs dims, Exprs symbols);
Expr *expr_replace(Expr *expr, Expr *leaf, Expr *replacement);
Expr *expr_canonical(Expr *expr);
bool expr_contains(Expr *expr, Expr *leaf);
/* Adds the leaves, other than constants, that `leaves` does not hold yet. */
void expr_leaves(Expr *expr, Exprs *leaves);
/* Of a map's result. False if a divisor is not positive. */
bool expr_evaluate(Expr *expr, const int64_t *dims, const int64_t *symbols, int64_t *result);

/* The canonical form taken apart: constant + factor * atom + ..., where no atom is itself a sum. */
typedef struct {
    Expr *atom;
    int64_t factor;
} Term;

typedef struct {
    VEC(Term) terms;
    int64_t constant;
} Sum;

Sum sum_of(Expr *expr);
