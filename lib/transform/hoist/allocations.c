/* A buffer that every trip makes anew, and that none passes on, is made once before the loop. */
#include "analysis/bounds.h"
#include "dialect/ops.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/hoist/hoist.h"

/* Only its own dealloc, in its block, may free it, and only views may stand for it. */
static bool stays_in_trip(const Value *memref, const Op *allocation)
{
    FOR_USES (use, memref) {
        const Op *user = use->user;
        bool stays = !user->num_regions || has_trait(user, STRUCTURED);
        if (user->kind == MEMREF_DEALLOC)
            stays = memref->op == allocation && user->block == allocation->block;
        else if (has_trait(user, VIEW))
            stays = is_memref(result(user, 0)->type) && stays_in_trip(result(user, 0), allocation);
        else
            stays &= has_trait(user, READS | WRITES) || user->kind == MEMREF_DIM;
        if (!stays)
            return false;
    }
    return true;
}

/* In a loop with no trips, a size such as n - 1 may be negative. */
static void clamp_sizes(Op *allocation)
{
    Expr *zero = expr_constant(0);
    for (int i = 0; i < segment_start(allocation, 1); i++) {
        Expr *size = index_of(operand(allocation, i));
        if (!is_at_most(zero, size))
            set_operand(allocation, i,
                        build_index(builder_before(allocation), expr_max(size, zero)));
    }
}

static bool hoist_once(Op *allocation)
{
    Op *loop = op_parent(allocation);
    if (loop->kind != SCF_FOR || !stays_in_trip(result(allocation, 0), allocation))
        return false;
    for (int i = 0; i < allocation->num_operands; i++)
        if (is_defined_inside(operand(allocation, i), loop))
            return false;
    FOR_USES (use, result(allocation, 0))
        if (use->user->kind == MEMREF_DEALLOC)
            move_op(use->user, builder_after(loop));
    move_op(allocation, builder_before(loop));
    if (!runs_at_least_once(loop))
        clamp_sizes(allocation);
    return true;
}

bool hoist_allocations(Op *root)
{
    bool has_moved = false;
    Ops ops = ops_within(root);
    for (int i = 0; i < ops.count; i++)
        while ((ops.at[i]->kind == MEMREF_ALLOC || ops.at[i]->kind == MEMREF_ALLOCA) &&
               hoist_once(ops.at[i]))
            has_moved = true;
    return has_moved;
}
