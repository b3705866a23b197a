/* What a minus sign means in an affine expression. The parser and the printer must agree on it. */
#pragma once

#include "ir/expr.h"

/* The sign goes into a constant or a constant factor, as it does in the canonical form. */
static inline Expr *written_negation(Expr *expr)
{
    if (expr_is_constant(expr) && expr->number != INT64_MIN)
        return expr_constant(-expr->number);
    if (expr->kind == EXPR_MUL && expr_is_constant(expr->rhs) && expr->rhs->number > 1)
        return expr_node(EXPR_MUL, expr->lhs, expr_constant(-expr->rhs->number));
    return expr_node(EXPR_MUL, expr, expr_constant(-1));
}
