#include "transform/common/size_checks.h"

#include "analysis/bounds.h"
#include "analysis/iteration.h"
#include "dialect/arith/build.h"
#include "transform/common/build_index.h"

static Op *build_assert(Builder *at, Value *condition, const char *message)
{
    return build(at, CF_ASSERT, VALUES(condition), NO_TYPES,
                 ATTRS({"msg", string_attr(message)}, {SIZE_CHECK_ATTR, unit_attr()}));
}

void build_equal_check(Builder *at, Expr *a, Expr *b, const char *message)
{
    if (index_simplify(a) != index_simplify(b))
        build_assert(at, build_index_comparison(at, CMPI_EQ, a, b), message);
}

void build_at_most_check(Builder *at, Expr *a, Expr *b, const char *message)
{
    if (!is_at_most(a, b))
        build_assert(at, build_index_comparison(at, CMPI_SLE, a, b), message);
}

void build_limit_check(Builder *at, Expr *extent, Expr *size, int64_t least, const char *message)
{
    if (is_at_most(extent, size))
        return;
    Op *check = build_assert(at, build_index_comparison(at, CMPI_SLE, extent, size), message);
    set_attr(check, SIZE_LIMIT_ATTR, least > 0 ? i64_attr(least) : NULL);
}

int64_t smallest_size_limit(const Op *module)
{
    int64_t smallest = 0;
    Ops checks = ops_of_kind(module, CF_ASSERT);
    for (int i = 0; i < checks.count; i++) {
        Attr *limit = op_attr(checks.at[i], SIZE_LIMIT_ATTR);
        int64_t size = limit && limit->kind == ATTR_SCALAR ? attr_int(limit) : 0;
        smallest = size > 0 && (!smallest || size < smallest) ? size : smallest;
    }
    return smallest;
}

/* A position such as 2 * i + k must stay inside, unless some loop is empty. */
static void check_reach(Builder *at, Expr *position, Exprs extents, Expr *extent,
                        const char *message)
{
    Sum sum = sum_of(position);
    Expr *highest = expr_constant(sum.constant), *lowest = highest;
    for (int i = 0; i < sum.terms.count; i++) {
        Term term = sum.terms.at[i];
        bool is_quotient = term.atom->kind == EXPR_FLOORDIV && term.atom->lhs->kind == EXPR_DIM &&
                           expr_is_constant(term.atom->rhs);
        if (term.atom->kind != EXPR_DIM && !is_quotient)
            return;
        Expr *dim = is_quotient ? term.atom->lhs : term.atom;
        Expr *reach = expr_times(
            expr_replace(term.atom, dim, expr_plus(extents.at[dim->number], -1)), term.factor);
        if (term.factor > 0)
            highest = expr_add(highest, reach);
        else
            lowest = expr_add(lowest, reach);
    }
    Expr *excess =
        index_simplify(expr_max(expr_plus(expr_sub(highest, extent), 1), expr_times(lowest, -1)));
    if (is_at_most(excess, expr_constant(0)))
        return;
    for (int loop = 0; loop < extents.count; loop++)
        if (!is_at_most(expr_constant(1), extents.at[loop]))
            excess = expr_min(excess, extents.at[loop]);
    build_at_most_check(at, excess, expr_constant(0), message);
}

static void check_structured(Op *op)
{
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s);
    Builder *at = builder_before(op);
    for (int i = 0; i < s.maps.count; i++)
        for (int dim = 0; dim < s.maps.at[i]->count; dim++) {
            Expr *position = s.maps.at[i]->results[dim], *extent = extent_of(operand(op, i), dim);
            const char *message = formatted(
                "dim %d of operand %d of %s does not fit the other operands", dim, i, op->name);
            if (position->kind == EXPR_DIM)
                build_equal_check(at, extent, extents.at[position->number], message);
            else
                check_reach(at, position, extents, extent, message);
        }
}

static void check_pair(Op *op, Value *a, Value *b)
{
    const char *message = formatted("the two sides of %s differ in size", op->name);
    for (int dim = 0; a->type->rank == b->type->rank && dim < a->type->rank; dim++)
        build_equal_check(builder_before(op), extent_of(a, dim), extent_of(b, dim), message);
}

void build_size_checks(Op *op)
{
    int first = 0;
    while (first < op->num_operands && has_static_shape(operand(op, first)->type))
        first++;
    if (first == op->num_operands)
        return;
    if (has_trait(op, STRUCTURED))
        check_structured(op);
    else if (op->kind == TENSOR_CAST || op->kind == MEMREF_CAST)
        check_pair(op, operand(op, 0), result(op, 0));
    else if (op->kind == MEMREF_COPY || op->kind == LINALG_SOFTMAX ||
             op->kind == BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
        check_pair(op, operand(op, 0), operand(op, 1));
}
