/* Loops and branches whose course is known, and values that a loop carries for nothing. */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/patterns.h"
#include "transform/common/build_index.h"

static bool replace_by_block(Op *op, Block *block, Values arguments)
{
    replace_op(op, block ? inline_block(block, arguments, builder_before(op)) : NO_VALUES);
    return true;
}

static bool simplify_trips(Op *loop)
{
    if (!is_index(for_lower(loop)->type) || op_attr(loop, "unsignedCmp"))
        return false;
    Expr *lower = index_of(for_lower(loop)), *upper = index_of(for_upper(loop));
    if (is_at_most(upper, lower)) {
        replace_op(loop, for_inits(loop));
        return true;
    }
    /* A tagged loop stays, so that a later step can still name it. */
    if (op_attr(loop, "ir.tag") || !runs_exactly_once(loop))
        return false;
    Values arguments = VALUES(for_lower(loop));
    for (int i = 0; i < loop->num_results; i++)
        PUSH(arguments, for_init(loop, i));
    return replace_by_block(loop, op_body(loop), arguments);
}

static bool forward_unchanged(Op *loop)
{
    bool changed = false;
    for (int i = 0; i < loop->num_results; i++) {
        Value *init = for_init(loop, i), *carried = for_carried(loop, i);
        bool is_unchanged = for_yielded(loop, i) == carried || for_yielded(loop, i) == init;
        if (!is_unchanged || !(carried->uses || result(loop, i)->uses))
            continue;
        replace_uses_within(carried, init, loop);
        replace_uses_within(result(loop, i), init, enclosing(loop, FUNC_FUNC));
        changed = true;
    }
    return changed;
}

/* A tensor whose init has turned out more static is carried with that type. */
static bool refine_carried(Op *loop, int index)
{
    Value *init = without_cast(for_init(loop, index)), *carried = for_carried(loop, index);
    Type *general = carried->type;
    if (init->type == general || !is_tensor(general) ||
        !ints_equal(static_values(extents_of(carried)), static_values(extents_of(init))))
        return false;
    Value *outcome = result(loop, index);
    Value *inside =
        build_shaped_cast(builder_at_start(op_body(loop), loop->location), init, general);
    Value *outside = build_shaped_cast(builder_after(loop), init, general);
    replace_uses(carried, inside);
    replace_uses(outcome, outside);
    carried->type = outcome->type = init->type;
    set_operand(inside->op, 0, carried);
    set_operand(outside->op, 0, outcome);
    set_operand(loop, FOR_BOUNDS + index, init);
    Op *yield = op_body(loop)->last;
    set_operand(yield, index,
                build_shaped_cast(builder_before(yield), operand(yield, index), init->type));
    return true;
}

bool simplify_for(Op *loop)
{
    if (simplify_trips(loop) || forward_unchanged(loop))
        return true;
    bool changed = false;
    for (int i = 0; i < loop->num_results; i++)
        changed |= refine_carried(loop, i);
    return changed;
}

bool simplify_if(Op *op)
{
    int64_t condition;
    return is_constant_int(operand(op, 0), &condition) &&
           replace_by_block(op, op->regions[condition ? 0 : 1].first, NO_VALUES);
}
