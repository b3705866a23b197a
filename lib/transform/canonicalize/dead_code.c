/* Mark and sweep, so that a value which only feeds itself round a loop is dead too. */
#include "analysis/effects.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/patterns.h"

typedef struct {
    uint64_t live;
    Map live_carried; /* keyed by the loop's result */
    Values pending;
} Liveness;

static void mark_value(Liveness *self, Value *value)
{
    if (!value->op || value->op->mark != self->live || value->op->kind == SCF_FOR)
        PUSH(self->pending, value);
}

static void mark_op(Liveness *self, Op *op)
{
    if (!op || op->mark == self->live)
        return;
    op->mark = self->live;
    mark_op(self, op_parent(op));
    if (op->kind == SCF_YIELD && op_parent(op)->kind == SCF_FOR)
        return;
    for (int i = 0; i < (op->kind == SCF_FOR ? FOR_BOUNDS : op->num_operands); i++)
        mark_value(self, operand(op, i));
    bool keeps_all = op->kind == VECTOR_MASK || op->kind == SCF_FORALL_IN_PARALLEL;
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            for (Op *inner = keeps_all ? block->first : block->last; inner; inner = inner->next)
                mark_op(self, inner);
}

static void follow(Liveness *self, Value *value)
{
    Op *loop = value->op ? defined_by(value, SCF_FOR) : loop_of_carried(value);
    mark_op(self, loop ? loop : value->op);
    int index = value->op ? value->index : value->index - 1;
    if (!loop || map_get(&self->live_carried, result(loop, index)))
        return;
    map_put(&self->live_carried, result(loop, index), loop);
    mark_value(self, for_init(loop, index));
    mark_value(self, for_yielded(loop, index));
}

static void mark_effects(Liveness *self, Op *parent)
{
    for (int i = 0; i < parent->num_regions; i++)
        FOR_BLOCKS (block, &parent->regions[i])
            FOR_OPS (op, block) {
                /* A terminator lives with its parent, and a loop or branch with what it holds. */
                if (has_trait(op, TERMINATOR) && op->kind != SCF_REDUCE)
                    continue;
                if (op->kind != SCF_FOR && op->kind != SCF_IF && !has_trait(op, ALLOCATES) &&
                    may_write_memory(op))
                    mark_op(self, op);
                mark_effects(self, op);
                while (self->pending.count)
                    follow(self, self->pending.at[--self->pending.count]);
            }
}

static Ints dead_carried(const Liveness *self, const Op *loop)
{
    Ints dead = {0};
    for (int i = 0; i < loop->num_results; i++) {
        if (map_get(&self->live_carried, result(loop, i)))
            continue;
        dead = dead.count ? dead : ints_filled(loop->num_results, false);
        dead.at[i] = true;
    }
    return dead;
}

/* Dead ops may use each other in any order, so all let go before any is erased. */
static void release_operands(const Liveness *self, Op *op)
{
    if (op->mark != self->live) {
        set_operands(op, NO_VALUES);
    } else if (op->kind == SCF_FOR) {
        Ints dead = dead_carried(self, op);
        for (int i = 0; i < dead.count; i++)
            if (dead.at[i]) {
                set_operand(op_body(op)->last, i, for_index(op));
                set_operand(op, FOR_BOUNDS + i, for_lower(op));
            }
    }
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                release_operands(self, inner);
}

static void sweep(const Liveness *self, Op *op)
{
    if (op->mark != self->live) {
        erase_op(op);
        return;
    }
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                sweep(self, inner);
    Ints dead = op->kind == SCF_FOR ? dead_carried(self, op) : (Ints){0};
    if (dead.count)
        for_without(op, dead);
}

void erase_dead_code(Op *function)
{
    Liveness self = {.live = fresh_mark()};
    if (op_parent(function))
        op_parent(function)->mark = self.live;
    mark_op(&self, function);
    mark_effects(&self, function);
    while (self.pending.count)
        follow(&self, self.pending.at[--self.pending.count]);
    release_operands(&self, function);
    sweep(&self, function);
    map_clear(&self.live_carried);
}
