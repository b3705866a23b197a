/* Index arithmetic, folded with what the loops round it prove. */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "transform/canonicalize/patterns.h"
#include "transform/common/build_index.h"

static bool replace_by_index(Op *op, Expr *expr)
{
    replace_op(op, VALUES(build_index(builder_before(op), expr)));
    return true;
}

/* The analysis gave up somewhere inside, so a rebuilt op would not be final. */
static bool is_cut_short(Expr *expr)
{
    if (expr->lhs)
        return is_cut_short(expr->lhs) || is_cut_short(expr->rhs);
    return expr->value &&
           (defined_by(expr->value, AFFINE_APPLY) || defined_by(expr->value, AFFINE_MIN) ||
            defined_by(expr->value, AFFINE_MAX));
}

static bool has_foldable_operand(const Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (constant_of(operand(op, i)) || defined_by(operand(op, i), AFFINE_APPLY))
            return true;
    return false;
}

bool simplify_affine(Op *op)
{
    Expr *written = index_of(result(op, 0));
    if (is_cut_short(written))
        return false;
    Expr *simple = index_simplify(written);
    return (simple != written || !simple->lhs || has_foldable_operand(op)) &&
           replace_by_index(op, simple);
}

bool simplify_dim(Op *op)
{
    Expr *extent = index_of(result(op, 0));
    bool is_itself =
        extent->value && (extent->value == operand(op, 0) || extent->value == result(op, 0));
    return !is_itself && replace_by_index(op, extent);
}

/* Index arithmetic that wraps would make the bounds lie, so only sizes and loop indices count. */
static bool is_exact(Value *value)
{
    return !value->op || constant_of(value) || !has_trait(value->op, ELEMENTWISE);
}

bool simplify_comparison(Op *op)
{
    if (!is_index(operand(op, 0)->type) || !is_exact(operand(op, 0)) || !is_exact(operand(op, 1)))
        return false;
    int64_t predicate = attr_int(op_attr(op, "predicate"));
    bool swapped = predicate == CMPI_SGT || predicate == CMPI_SGE;
    Expr *a = index_of(operand(op, swapped)), *b = index_of(operand(op, !swapped));
    if (predicate > CMPI_SGE || expr_is(a, INT64_MAX) || expr_is(b, INT64_MAX))
        return false;
    bool holds, fails;
    if (predicate == CMPI_EQ || predicate == CMPI_NE) {
        bool differ = is_at_most(expr_plus(a, 1), b) || is_at_most(expr_plus(b, 1), a);
        holds = predicate == CMPI_EQ ? a == b : differ;
        fails = predicate == CMPI_EQ ? differ : a == b;
    } else {
        bool strict = predicate == CMPI_SLT || predicate == CMPI_SGT;
        holds = is_at_most(expr_plus(a, strict), b);
        fails = is_at_most(expr_plus(b, !strict), a);
    }
    if (holds || fails)
        replace_op(op, VALUES(build_constant(builder_before(op), bool_attr(holds))));
    return holds || fails;
}

bool simplify_create_mask(Op *op)
{
    Type *type = result(op, 0)->type;
    bool is_full = true, is_empty = false;
    for (int i = 0; i < type->rank; i++) {
        is_full &= is_at_most(expr_constant(type->shape[i]), index_of(operand(op, i)));
        is_empty |= is_at_most(index_of(operand(op, i)), expr_constant(0));
    }
    if (type->scalable || !type->rank || !(is_full || is_empty))
        return false;
    replace_op(op, VALUES(build_splat_constant(builder_before(op), type, !is_empty)));
    return true;
}
