#include "transform/common/loop_choice.h"

#include "dialect/ops.h"

static bool holds_loop(const Op *op)
{
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                if (inner->kind == SCF_FOR || holds_loop(inner))
                    return true;
    return false;
}

bool wants_innermost_loop(const Context *context, Op *op, const void *options)
{
    (void)context;
    (void)options;
    return op->kind == SCF_FOR && !holds_loop(op);
}

static bool mark_loops(LoopChoice choice, Op *op, uint64_t mark)
{
    Ops outwards = {0};
    for (Op *loop = op; loop; loop = op_parent(loop))
        if (loop->kind == SCF_FOR)
            PUSH(outwards, loop);
    bool found = false;
    for (int i = 0; i < outwards.count; i++) {
        if (choice.positions.count ? ints_find(choice.positions, outwards.count - 1 - i) >= 0
                                   : !i || (choice.takes_all && op->kind != SCF_FOR)) {
            outwards.at[i]->mark = mark;
            found = true;
        }
    }
    return found;
}

static bool check_loops(LoopChoice choice, Op *op, bool found, Diagnostic *why)
{
    if (op->kind != SCF_FOR && has_trait(op, LOOP))
        return refuse(why, op, "expected scf.for, found %s", op->name);
    if (found)
        return true;
    if (choice.positions.count && (op->kind == SCF_FOR || enclosing(op, SCF_FOR)))
        return refuse(why, op, "its nest has no loop %s; the outermost is 0",
                      ints_text(choice.positions));
    return refuse(why, op, "no scf.for is round this %s; make one with ir-tile or ir-lower-loops",
                  op->name);
}

bool choose_loops(const Context *context, LoopChoice choice, Ops *ops, Diagnostic *why)
{
    if (!ops->count)
        return true;
    uint64_t mark = fresh_mark();
    for (int i = 0; i < ops->count; i++) {
        bool found = mark_loops(choice, ops->at[i], mark);
        if (context->is_explicit && !check_loops(choice, ops->at[i], found, why))
            return false;
    }
    Ops loops = ops_of_kind(outermost(ops->at[0]), SCF_FOR);
    *ops = (Ops){0};
    for (int i = 0; i < loops.count; i++) {
        Op *loop = loops.at[choice.outer_first ? i : loops.count - 1 - i];
        if (loop->mark == mark)
            PUSH(*ops, loop);
    }
    return true;
}
