/* Loop-invariant code motion. */
#include "analysis/effects.h"
#include "dialect/linalg/structured.h"
#include "transform/canonicalize/simplify.h"

enum { MAX_MOVED_OPS = 64 };

/* With static sizes, the verifier has checked what could go wrong with a slice or a linalg op. */
static bool is_checked_statically(Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (!has_static_shape(operand(op, i)->type))
            return false;
    if (op->kind == TENSOR_EXTRACT_SLICE || op->kind == TENSOR_INSERT_SLICE)
        return op->num_operands == 1 + (op->kind == TENSOR_INSERT_SLICE);
    if (!has_trait(op, STRUCTURED) || !is_pure(op))
        return false;
    Structured s = structured_of(op);
    for (int i = 0; i < s.maps.count; i++)
        if (!map_is_projected_permutation(s.maps.at[i]))
            return false;
    FOR_OPS (inner, s.body)
        if (!is_speculatable(inner))
            return false;
    return true;
}

static bool depends_on_loop(const Op *op, const Op *root, const Op *loop)
{
    for (int i = 0; i < op->num_operands; i++)
        if (is_defined_inside(operand(op, i), loop) && !is_defined_inside(operand(op, i), root))
            return true;
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                if (depends_on_loop(inner, root, loop))
                    return true;
    return false;
}

/* A tensor that left its loop could no longer be updated in place there. */
static bool is_cheap_to_move(Op *op)
{
    return !op->num_regions && !is_tensor(result(op, 0)->type) && is_speculatable(op);
}

static bool cannot_trap(Op *op)
{
    return is_speculatable(op) || is_checked_statically(op);
}

static void hoist_from(Op *loop, bool (*may_move)(Op *))
{
    Builder *outside = builder_before(loop);
    for (int i = 0; i < loop->num_regions; i++)
        FOR_OPS (op, loop->regions[i].first)
            if (op->num_results && may_move(op) && !depends_on_loop(op, op, loop))
                move_op(op, outside);
}

void hoist_invariants(Op *function)
{
    Ops loops = ops_of_kind(function, SCF_FOR);
    for (int i = loops.count - 1; i >= 0; i--)
        hoist_from(loops.at[i], is_cheap_to_move);
}

void hoist_all_invariants(Op *root)
{
    Ops ops = ops_within(root);
    for (int i = ops.count - 1; i >= -1; i--)
        if (has_trait(i < 0 ? root : ops.at[i], LOOP))
            hoist_from(i < 0 ? root : ops.at[i], cannot_trap);
}

static bool can_leave(const Value *value, const Op *loop, int *budget)
{
    Op *op = value->op;
    if (!is_defined_inside(value, loop))
        return true;
    if (!op || op->num_regions || --*budget < 0 || !cannot_trap(op))
        return false;
    for (int i = 0; i < op->num_operands; i++)
        if (!can_leave(operand(op, i), loop, budget))
            return false;
    return true;
}

bool can_leave_loop(const Value *value, const Op *loop)
{
    return can_leave(value, loop, &(int){MAX_MOVED_OPS});
}

void move_out_of_loop(Value *value, Op *loop)
{
    if (!is_defined_inside(value, loop))
        return;
    for (int i = 0; i < value->op->num_operands; i++)
        move_out_of_loop(operand(value->op, i), loop);
    move_op(value->op, builder_before(loop));
}
