/*
 * A formula is one long chain of dependent ops, and a processor looks only so far ahead. A few
 * chains are therefore made to take turns, an op at a time.
 */
#include <stdlib.h>

#include "analysis/effects.h"
#include "ir/rewriter.h"
#include "support/integer.h"
#include "transform/lower_vector/inline_math.h"

typedef struct {
    Op *op;
    int64_t level; /* one more than that of all the ops that must come before it */
    int position;
} Turn;
typedef VEC(Turn) Turns;

static int by_level(const void *a, const void *b)
{
    const Turn *first = a, *second = b;
    return first->level != second->level
               ? (first->level > second->level) - (first->level < second->level)
               : first->position - second->position;
}

/* Writes and effects stay behind all that was before them; other ops wait only for operands. */
static void take_turns(Op *first, Op *end)
{
    Map levels = {0};
    Turns turns = {0};
    int64_t highest = 0, floor = 0;
    for (Op *op = first; op != end; op = op->next) {
        bool is_free = is_speculatable(op) || (op->kind == VECTOR_TRANSFER_READ && is_pure(op));
        int64_t level =
            is_free && op->kind != VECTOR_TRANSFER_WRITE && !op->num_regions ? floor : highest;
        for (int i = 0; i < op->num_operands; i++)
            level =
                max_int(level, operand(op, i)->op ? map_get_int(&levels, operand(op, i)->op) : 0);
        map_put_int(&levels, op, ++level);
        PUSH(turns, (Turn){op, level, turns.count});
        highest = max_int(highest, level);
        floor = is_pure(op) ? floor : level;
    }
    if (turns.count)
        qsort(turns.at, (size_t)turns.count, sizeof *turns.at, by_level);
    for (int i = 0; i < turns.count; i++)
        move_op(turns.at[i].op, builder_before(end));
}

void interleave_chains(const Target *target, Ops ends)
{
    enum { REGISTERS_PER_CHAIN = 8 };
    int most = (int)(target->registers / REGISTERS_PER_CHAIN);
    for (int i = 0, count; i < ends.count; i += count) {
        Block *block = ends.at[i]->block;
        for (count = 1;
             count < most && i + count < ends.count && ends.at[i + count]->block == block;)
            count++;
        if (count > 1)
            take_turns(i && ends.at[i - 1]->block == block ? ends.at[i - 1]->next : block->first,
                       ends.at[i + count - 1]->next);
    }
}
