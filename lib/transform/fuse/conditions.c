/* What every kind of fusion into loops must establish first. */
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "dialect/scf/build.h"
#include "transform/fuse/fuse.h"
#include "transform/fuse/partition.h"
#include "transform/tile/tile_op.h"

bool is_fusable(Op *op, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    if (!op->num_results || !is_pure(op))
        return refuse(why, op, "only ops on tensors without side effects can be fused");
    Structured s = structured_of(op);
    return ints_find(static_values(loop_extents(&s)), 0) < 0 ||
           refuse(why, op, "it has no iterations");
}

bool has_tile_for(Op *op, int index, Slice slice, Diagnostic *why)
{
    Structured s = structured_of(op);
    if (!map_is_projected_permutation(s.maps.at[index]) || !has_unit_strides(slice))
        return refuse(why, op, "a slice of operand %d is not a tile of its loops", index);
    LoopSet cut = tile_for_slice(&s, index, slice).cut;
    if (cut & sequential_loops(&s))
        return refuse(why, op, "the tiles cut across its reduction");
    for (int i = 0; i < s.maps.count; i++)
        if (cutting_of(&s, i, cut, 0) != CUTS_ANYWHERE)
            return refuse(why, op, "a tile of operand %d is not a slice of it", i);
    return true;
}

typedef struct {
    const Value *except;
    Op *place;
    Ops moves; /* each after those that it uses */
    uint64_t seen;
} Gathering;

static bool plan_moves(Gathering *self, Op *op)
{
    enum { MAX_MOVES = 64 };
    Ops users = ops_within(op);
    PUSH(users, op);
    for (int i = 0; i < users.count; i++)
        for (int j = 0; j < users.at[i]->num_operands; j++) {
            Value *value = operand(users.at[i], j);
            bool is_excepted = value == self->except && users.at[i] == op;
            if (is_excepted || is_defined_inside(value, op) || is_available_at(value, self->place))
                continue;
            Op *source = value->op;
            if (!source || source == self->place || source->block != self->place->block ||
                !is_pure(source) || self->moves.count > MAX_MOVES)
                return false;
            if (source->mark == self->seen)
                continue;
            source->mark = self->seen;
            const Value *except = self->except;
            self->except = NULL;
            if (!plan_moves(self, source))
                return false;
            self->except = except;
            PUSH(self->moves, source);
        }
    return true;
}

bool gather_operands(Op *op, const Value *except, Op *place, Diagnostic *why)
{
    Gathering self = {.except = except, .place = place, .seen = fresh_mark()};
    if (!plan_moves(&self, op))
        return refuse(why, op, "it needs a value that is only known after the loops");
    for (int i = 0; i < self.moves.count; i++)
        move_op(self.moves.at[i], builder_before(place));
    return true;
}

bool sweeps_repeatedly(const Op *loop, int index)
{
    Partition partition;
    return loop->kind == SCF_FOR && partition_ending_at(for_yielded(loop, index), &partition) &&
           partition.start == for_carried(loop, index);
}
