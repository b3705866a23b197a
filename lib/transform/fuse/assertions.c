/* An op that looks up or divides by data may count on an assertion that comes before it. */
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "transform/common/size_checks.h"
#include "transform/fuse/conditions.h"

/* It takes the same values on every run: it is made of the indices of a static op. */
static bool is_static_position(Value *index)
{
    Exprs leaves = {0};
    expr_leaves(index_of(index), &leaves);
    for (int i = 0; i < leaves.count; i++) {
        Op *op = defined_by(leaves.at[i]->value, LINALG_INDEX);
        if (!op || !has_trait(op_parent(op), STRUCTURED))
            return false;
        Structured s = structured_of(op_parent(op));
        if (ints_find(static_values(loop_extents(&s)), DYNAMIC) >= 0)
            return false;
    }
    return true;
}

static bool is_clamped_below(const Value *index, int64_t size)
{
    int64_t last;
    return defined_by(index, ARITH_MINUI) && is_constant_int(operand(index->op, 1), &last) &&
           last >= 0 && last < size;
}

static bool is_safe_look_up(const Op *extract)
{
    Type *table = operand(extract, 0)->type;
    for (int dim = 0; dim < table->rank; dim++) {
        Value *index = operand(extract, 1 + dim);
        if (table->shape[dim] == DYNAMIC ||
            !(is_clamped_below(index, table->shape[dim]) || is_static_position(index)))
            return false;
    }
    return true;
}

static bool may_trap_on_data(const Op *op)
{
    if (op->kind == TENSOR_EXTRACT)
        return !is_speculatable(op) && !is_safe_look_up(op);
    if (op->kind == TENSOR_EXTRACT_SLICE)
        return op->num_operands > 1;
    return has_trait(op, ELEMENTWISE) && !is_speculatable(op);
}

/* Size checks are left out: a fused op gets its own. */
static bool may_assert(const Op *op)
{
    return op->kind == FUNC_CALL || (op->kind == CF_ASSERT && !op_attr(op, SIZE_CHECK_ATTR));
}

static bool holds_within(bool (*question)(const Op *), const Op *op)
{
    Ops inside = ops_within(op);
    for (int i = 0; i < inside.count; i++)
        if (question(inside.at[i]))
            return true;
    return question(op);
}

bool may_count_on_assertion(const Op *op, const Op *place)
{
    if (!holds_within(may_trap_on_data, op))
        return false;
    for (const Op *passed = place; passed && passed != op; passed = passed->next)
        if (holds_within(may_assert, passed))
            return true;
    return false;
}
