#include "analysis/effects.h"
#include "transform/canonicalize/simplify.h"

/* A tensor that left its loop could no longer be updated in place there. */
static bool can_leave(const Op *op, const Op *loop)
{
    if (op->num_regions || !op->num_results || is_tensor(result(op, 0)->type) ||
        !is_speculatable(op))
        return false;
    for (int i = 0; i < op->num_operands; i++)
        if (is_defined_inside(operand(op, i), loop))
            return false;
    return true;
}

void hoist_invariants(Op *function)
{
    Ops loops = ops_of_kind(function, SCF_FOR);
    for (int i = loops.count - 1; i >= 0; i--) {
        Builder *outside = builder_before(loops.at[i]);
        FOR_OPS (op, op_body(loops.at[i]))
            if (can_leave(op, loops.at[i]))
                move_op(op, outside);
    }
}
