#include "transform/fuse/conditions.h"

#include "analysis/effects.h"
#include "analysis/groups.h"
#include "transform/common/size_checks.h"

enum { MAX_MOVES = 64 };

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

bool has_tile_for(Op *op, int index, Slice slice, const Fusion *fusion, LoopSet *cut,
                  Diagnostic *why)
{
    Structured s = structured_of(op);
    if (!is_indexed_plainly(&s, index) || !has_unit_strides(slice))
        return refuse(why, op, "a slice of operand %d is not a tile of its loops", index);
    for (int dim = 0; dim < slice.sizes.count; dim++)
        if (expr_is_constant(s.maps.at[index]->results[dim]) && !expr_is(slice.sizes.at[dim], 1))
            return refuse(why, op, "a slice of operand %d may be empty", index);
    *cut |= tile_for_slice(&s, index, slice).cut;
    if (*cut & sequential_loops(&s))
        return refuse(why, op, "the tiles cut across its reduction");
    for (int i = 0; i < s.maps.count; i++)
        if (i < s.num_inputs ? fusion->must_pay && cutting_of(&s, i, *cut, 0) != CUTS_ANYWHERE
                             : !is_indexed_plainly(&s, i))
            return refuse(why, op, "a tile of operand %d is not a slice of it", i);
    return true;
}

Op *prepare_for_tiles(Op *op, LoopSet cut)
{
    build_size_checks(op);
    Structured s = structured_of(op);
    for (int i = 0; i < s.num_inputs; i++)
        if (cutting_of(&s, i, cut, 0) != CUTS_ANYWHERE)
            s = structured_of(fetch_in_body(s.op, i));
    return s.op;
}

Values captured_values(const Op *op)
{
    Values values = {0};
    Ops users = ops_within(op);
    for (int i = 0; i < users.count; i++)
        for (int j = 0; j < users.at[i]->num_operands; j++)
            if (!is_defined_inside(operand(users.at[i], j), op))
                PUSH(values, operand(users.at[i], j));
    return values;
}

typedef struct {
    Op *place;
    Ops moves; /* each after those that it uses */
    uint64_t seen;
    int visits;
} Gathering;

static bool plan_moves(Gathering *self, Values values)
{
    for (int i = 0; i < values.count; i++) {
        Op *source = values.at[i]->op;
        if (is_available_at(values.at[i], self->place) || (source && source->mark == self->seen))
            continue;
        if (!source || source == self->place || source->block != self->place->block ||
            ++self->visits > MAX_MOVES || !is_pure(source) ||
            may_count_on_assertion(source, self->place))
            return false;
        source->mark = self->seen;
        if (!plan_moves(self, op_operands(source)) || !plan_moves(self, captured_values(source)))
            return false;
        PUSH(self->moves, source);
    }
    return true;
}

bool gather_values(Values values, Op *place)
{
    Gathering self = {.place = place, .seen = fresh_mark()};
    if (!plan_moves(&self, values))
        return false;
    for (int i = 0; i < self.moves.count; i++)
        move_op(self.moves.at[i], builder_before(place));
    return true;
}

void redirect_size_queries(Value *value, Value *same_shape)
{
    FOR_USES (use, value)
        if (use->user->kind == TENSOR_DIM)
            set_operand(use->user, 0, same_shape);
}

void erase_if_unused(Op *op)
{
    for (int i = 0; i < op->num_results; i++)
        if (is_read(result(op, i)))
            return;
    for (int i = 0; i < op->num_results; i++)
        if (destination_of(result(op, i)))
            redirect_size_queries(result(op, i), destination_of(result(op, i)));
    if (!op_has_uses(op))
        erase_op(op);
}

struct Targets {
    Map bodies, holders; /* sets of blocks */
};

const Targets *targets_of(Ops loops)
{
    Targets *targets = NEW(Targets);
    for (int i = 0; i < loops.count; i++) {
        for (int j = 0; j < loops.at[i]->num_regions; j++)
            FOR_BLOCKS (block, &loops.at[i]->regions[j])
                map_put(&targets->bodies, block, block);
        for (Op *op = loops.at[i]; op; op = op_parent(op))
            map_put(&targets->holders, op_body(op), op);
    }
    return targets;
}

Block *target_round(const Targets *targets, const Op *op)
{
    while (op && op->block && !map_get(&targets->bodies, op->block))
        op = op_parent(op);
    return op ? op->block : NULL;
}

bool leads_to_target(const Targets *targets, const Op *op)
{
    return op->num_regions && op_body(op) && map_get(&targets->holders, op_body(op));
}

bool enters_target(const Partition *partition, const Targets *targets)
{
    Links tiles = partition_tiles(partition);
    for (int i = 0; targets && i < partition->chain.count; i++)
        if (leads_to_target(targets, partition->chain.at[i].op))
            return true;
    /* A target may also be a loop that carries one tile. */
    for (int i = 0; targets && i < tiles.count; i++) {
        Op *maker = tiles.at[i]->revisits ? NULL : operand(tiles.at[i]->op, 0)->op;
        if (maker && leads_to_target(targets, maker))
            return true;
    }
    return !targets;
}
