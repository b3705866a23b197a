/* Checks, before a function does anything else, that its dynamic sizes fit together. */
#include "analysis/size_constraints.h"
#include "dialect/arith/build.h"
#include "emit/prepare/preparer.h"

static void build_check(Builder *at, IntPredicate predicate, Expr *a, Expr *b)
{
    Value *lhs = build_index(at, a);
    Value *rhs = build_index(at, b);
    Value *holds = build_cmpi(at, predicate, lhs, rhs);
    build(
        at, CF_ASSERT, VALUES(holds), NO_TYPES,
        ATTRS({"msg", string_attr("inconsistent dynamic sizes")}, {SIZE_CHECK_ATTR, unit_attr()}));
}

/* `slack` compares with 0; a reader would rather see what is added compared with what is taken. */
static void build_constraint(Builder *at, Expr *slack, bool is_equality)
{
    Sum sum = sum_of(slack);
    Expr *added = expr_constant(sum.constant > 0 ? sum.constant : 0);
    for (int i = 0; i < sum.terms.count; i++)
        if (sum.terms.at[i].factor > 0)
            added = expr_add(added, expr_times(sum.terms.at[i].atom, sum.terms.at[i].factor));
    build_check(at, is_equality ? CMPI_EQ : CMPI_SGE, added, expr_sub(added, slack));
}

void add_size_checks(Op *function)
{
    Attr *set = size_constraints(function);
    set_attr(function, SIZES_ATTR, NULL);
    if (!set)
        return;
    Builder *at = builder_at_start(op_body(function), function->location);
    Exprs constraints = map_apply(set->map, size_inputs(function));
    for (int i = 0; i < constraints.count; i++)
        build_constraint(at, constraints.at[i], set->bits >> i & 1);
}
