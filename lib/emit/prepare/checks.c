/* Checks, before a function does anything else, that its dynamic sizes fit together. */
#include "analysis/index.h"
#include "dialect/arith/build.h"
#include "emit/prepare/preparer.h"
#include "support/intern.h"

/* It compares two sizes that are known as soon as the function is entered. */
static bool is_argument_check(const Op *op)
{
    Op *comparison = op->kind == CF_ASSERT && op_attr(op, SIZE_CHECK_ATTR)
                         ? defined_by(operand(op, 0), ARITH_CMPI)
                         : NULL;
    if (!comparison || !is_index(operand(comparison, 0)->type))
        return false;
    Exprs leaves = {0};
    for (int i = 0; i < 2; i++)
        expr_leaves(index_of(operand(comparison, i)), &leaves);
    for (int i = 0; i < leaves.count; i++)
        if (leaves.at[i]->value->block != op->block)
            return false;
    return true;
}

void add_size_checks(Op *function)
{
    Block *entry = op_body(function);
    FOR_OPS (op, entry)
        build_size_checks(op);
    Ops checks = {0};
    FOR_OPS (op, entry)
        if (is_argument_check(op))
            PUSH(checks, op);
    Op *last = NULL;
    Map made = {0};
    for (int i = 0; i < checks.count; i++) {
        Op *check = checks.at[i], *comparison = operand(check, 0)->op;
        IntPredicate predicate = (IntPredicate)attr_int(op_attr(comparison, "predicate"));
        Exprs sides = indices_of(op_operands(comparison));
        const void *parts[] = {comparison->attrs, sides.at[0], sides.at[1]};
        const void *key = intern(parts, sizeof parts);
        if (map_get(&made, key)) {
            erase_op(check);
            continue;
        }
        map_put(&made, key, check);
        Builder *at = last ? builder_after(last) : builder_at_start(entry, check->location);
        set_operand(check, 0, build_index_comparison(at, predicate, sides.at[0], sides.at[1]));
        move_op(check, at);
        last = check;
    }
}
