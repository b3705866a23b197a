#include "analysis/numbers.h"

#include "dialect/affine/parts.h"
#include "support/integer.h"

/* Values form a graph, which is walked as a tree. */
enum { FUEL = 2000, MAX_SCALAR_OPERANDS = 3 };

Binding *bind_number(Numbers *numbers, Expr *leaf, int64_t number)
{
    Binding *binding = map_get(&numbers->bindings, leaf);
    if (!binding) {
        binding = NEW(Binding);
        map_put(&numbers->bindings, leaf, binding);
    }
    *binding = (Binding){.number = number, .is_known = true};
    return binding;
}

void forget_number(Numbers *numbers, Expr *leaf)
{
    bind_number(numbers, leaf, 0)->is_known = false;
}

static Expr *expr_for(Numbers *numbers, Value *value, int dim)
{
    Exprs *exprs = map_get(&numbers->exprs, value);
    if (!exprs) {
        exprs = NEW(Exprs);
        if (is_shaped(value->type))
            *exprs = extents_of(value);
        else
            PUSH(*exprs, is_index(value->type) ? index_of(value) : expr_value(value));
        map_put(&numbers->exprs, value, exprs);
    }
    return exprs->at[dim];
}

static bool evaluate(Numbers *numbers, Expr *expr, int *fuel, int64_t *number);

/* Comparisons, casts and the other scalar ops that expressions do not look through. */
static bool evaluate_op(Numbers *numbers, const Value *value, int *fuel, int64_t *number)
{
    const Op *op = value->op;
    if (!op || !is_scalar(value->type) || op->num_operands > MAX_SCALAR_OPERANDS)
        return false;
    Bits operands[MAX_SCALAR_OPERANDS], results[2];
    for (int i = 0; i < op->num_operands; i++) {
        if (!op->info->evaluate ||
            !evaluate(numbers, expr_for(numbers, operand(op, i), 0), fuel, number))
            return false;
        operands[i] = (Bits)*number;
    }
    if (op->kind == ARITH_CONSTANT)
        results[0] = op_attr(op, "value")->bits;
    else if (!op->info->evaluate || !op->info->evaluate(op, operands, results))
        return false;
    *number = (int64_t)results[value->index];
    return true;
}

static bool combine(ExprKind kind, int64_t a, int64_t b, int64_t *number)
{
    if (kind == EXPR_ADD || kind == EXPR_MUL)
        *number = kind == EXPR_ADD ? wrapping_add(a, b) : wrapping_mul(a, b);
    else if (kind == EXPR_MIN || kind == EXPR_MAX)
        *number = kind == EXPR_MIN ? min_int(a, b) : max_int(a, b);
    else if (b <= 0)
        return false;
    else
        *number = (kind == EXPR_MOD       ? floor_mod
                   : kind == EXPR_CEILDIV ? ceil_div
                                          : floor_div)(a, b);
    return true;
}

static bool evaluate(Numbers *numbers, Expr *expr, int *fuel, int64_t *number)
{
    if (--*fuel < 0)
        return false;
    int64_t a, b;
    if (expr->lhs)
        return evaluate(numbers, expr->lhs, fuel, &a) && evaluate(numbers, expr->rhs, fuel, &b) &&
               combine(expr->kind, a, b, number);
    *number = expr->number;
    if (expr_is_constant(expr))
        return true;
    /* The only symbol is the vscale of a footprint, which counts at its least, as work does. */
    if (expr->kind == EXPR_SYMBOL) {
        *number = 1;
        return true;
    }
    Binding *binding = map_get(&numbers->bindings, expr);
    if (!binding)
        return expr->kind == EXPR_VALUE && evaluate_op(numbers, expr->value, fuel, number);
    binding->is_read = true;
    *number = binding->number;
    return binding->is_known;
}

bool number_of_expr(Numbers *numbers, Expr *expr, int64_t *number)
{
    return evaluate(numbers, expr, &(int){FUEL}, number);
}

bool number_of_value(Numbers *numbers, Value *value, int64_t *number)
{
    return is_scalar(value->type) && number_of_expr(numbers, expr_for(numbers, value, 0), number);
}

bool number_of_extent(Numbers *numbers, Value *shaped, int dim, int64_t *number)
{
    if (dim >= shaped->type->rank)
        return false;
    *number = shaped->type->shape[dim];
    return *number != DYNAMIC || number_of_expr(numbers, expr_for(numbers, shaped, dim), number);
}

static Expr *affine_bound(AppliedMap bound, ExprKind kind)
{
    Exprs results = map_apply(bound.map, indices_of(bound.operands));
    Expr *extreme = results.at[0];
    for (int i = 1; i < results.count; i++)
        extreme = expr_binary(kind, extreme, results.at[i]);
    return extreme;
}

Counters counters_of(const Op *loop)
{
    Counters counters = {0};
    if (loop->kind == AFFINE_FOR || loop->kind == AFFINE_PARALLEL) {
        AffineRanges ranges = affine_ranges(loop);
        for (int i = 0; i < ranges.count; i++)
            PUSH(counters, (Counter){ranges.at[i].index,
                                     {affine_bound(ranges.at[i].lower, EXPR_MAX),
                                      affine_bound(ranges.at[i].upper, EXPR_MIN),
                                      expr_constant(ranges.at[i].step)}});
    } else if (loop->kind == SCF_FOR && !is_index(operand(loop, 0)->type)) {
        PUSH(counters, (Counter){op_body(loop)->arguments.at[0],
                                 {expr_value(operand(loop, 0)), expr_value(operand(loop, 1)),
                                  expr_value(operand(loop, 2))}});
    } else if (has_trait(loop, LOOP)) {
        Values arguments = op_body(loop)->arguments;
        IndexRange range;
        for (int i = 0; i < arguments.count && range_of_index(arguments.at[i], &range); i++)
            PUSH(counters, (Counter){arguments.at[i], range});
    }
    return counters;
}

bool number_of_trips(Numbers *numbers, IndexRange range, Trips *trips)
{
    int64_t upper, span;
    if (!number_of_expr(numbers, range.lower, &trips->first) ||
        !number_of_expr(numbers, range.upper, &upper) ||
        !number_of_expr(numbers, range.step, &trips->step) || trips->step <= 0 ||
        __builtin_sub_overflow(upper, trips->first, &span))
        return false;
    trips->count = max_int(ceil_div(span, trips->step), 0);
    return true;
}
