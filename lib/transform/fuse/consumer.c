/*
 *   %c = for i carrying %out            %r = for i carrying %out
 *          %t = matmul ...        =>           %t = matmul ...
 *          insert %t at i                      insert relu(%t) at i
 *   %r = relu(%c)
 */
#include "analysis/bounds.h"
#include "analysis/groups.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/fuse/fuse.h"
#include "transform/fuse/partition.h"
#include "transform/peel/peel.h"
#include "transform/tile/tile_op.h"

typedef struct {
    Structured s;
    Value *source;  /* what the loops make */
    int index;      /* an operand that is `source` */
    Ints is_source; /* per operand */
    bool in_place;  /* the result takes the place of `source`, tile by tile */
    Ops *tiles;
} Consumer;

/* The last tensor to be finished is the only one whose loops can see all the others. */
static int latest_operand(const Op *op)
{
    int latest = -1;
    for (int i = 0; i < op->num_operands; i++) {
        Op *source = operand(op, i)->op;
        bool is_tiled = source && source->block == op->block && is_tensor(operand(op, i)->type) &&
                        (source->kind == SCF_FOR || source->kind == TENSOR_INSERT_SLICE);
        if (is_tiled && (latest < 0 || source->order > operand(op, latest)->op->order))
            latest = i;
    }
    return latest;
}

static bool can_overwrite_source(const Consumer *c)
{
    const Structured *s = &c->s;
    Value *init = structured_init(s, 0);
    return s->num_inits == 1 && sole_user(c->source) == s->op && init->type == c->source->type &&
           is_elementwise(s) && s->maps.at[s->num_inputs] == s->maps.at[c->index] &&
           (init == c->source || !reads_operand(s, s->num_inputs));
}

static bool reads_source_one_way(const Consumer *c)
{
    for (int i = 0; i < c->s.maps.count; i++)
        if (operand(c->s.op, i) == c->source && c->s.maps.at[i] != c->s.maps.at[c->index])
            return false;
    return true;
}

/* `outputs` are the consumer's results so far; returns them with this tile added. */
static Values consume_tile(const Consumer *c, Op *insert, Values outputs)
{
    const Structured *s = &c->s;
    Builder *at = builder_before(insert);
    at->location = s->op->location;
    Tile tile = tile_for_slice(s, c->index, slice_of(insert));
    Values given = ZEROED(Values, s->maps.count);
    for (int i = 0; i < given.count; i++) {
        if (c->is_source.at[i] || (c->in_place && i == s->num_inputs))
            given.at[i] = operand(insert, 0);
        else if (i >= s->num_inputs)
            given.at[i] = build_slice(at, outputs.at[i - s->num_inputs], operand_slice(s, i, tile));
        else
            given.at[i] = build_operand_tile(at, s, i, tile);
    }
    Op *op = build_tile(at, s, tile, given);
    PUSH(*c->tiles, op);
    if (c->in_place)
        set_operand(insert, 0, result(op, 0));
    Values updated = ZEROED(Values, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        updated.at[i] = build_insert_slice(at, result(op, i), outputs.at[i],
                                           operand_slice(s, s->num_inputs + i, tile));
    return updated;
}

static Values consume_chain(const Consumer *c, Chain chain, Values outputs)
{
    for (int i = 0; i < chain.count; i++) {
        Op *op = chain.at[i].op;
        if (op->kind != SCF_FOR) {
            outputs = consume_tile(c, op, outputs);
            continue;
        }
        int first = op->num_results, count = outputs.count;
        op = count ? for_with_more(op, outputs) : op;
        Values yielded = consume_chain(c, chain.at[i].body,
                                       (Values){for_carried_values(op).at + first, count, 0});
        for (int j = 0; j < count; j++)
            set_operand(op_body(op)->last, first + j, yielded.at[j]);
        outputs = (Values){op_results(op).at + first, count, 0};
    }
    return outputs;
}

static bool peel_last_block(const Consumer *c, Diagnostic *why)
{
    Op *loop = c->source->op, *last;
    if (!sweeps_repeatedly(loop, c->source->index) || !runs_at_least_once(loop) ||
        runs_exactly_once(loop) || !follows_elementwise(c->s.op, c->source))
        return refuse(why, c->s.op, "no tile of its operand is final before the loop ends");
    return peel_loop(loop, PEEL_LAST, &last, why);
}

/* Once the source is made tile by tile, its sizes can only be asked of where it starts. */
static void redirect_size_queries(const Partition *partition)
{
    FOR_USES (use, partition->end)
        if (use->user->kind == TENSOR_DIM)
            set_operand(use->user, 0, partition->start);
}

bool fuse_consumer(Op *consumer, Ops *tiles, Diagnostic *why)
{
    *tiles = (Ops){0};
    if (!is_fusable(consumer, why))
        return false;
    Consumer c = {.s = structured_of(consumer), .index = latest_operand(consumer), .tiles = tiles};
    if (c.index < 0)
        return refuse(why, consumer,
                      "none of its operands is made by a loop; tile the producer first");
    c.source = operand(consumer, c.index);
    Partition partition;
    if (!partition_ending_at(c.source, &partition))
        return peel_last_block(&c, why);
    if (!reads_source_one_way(&c))
        return refuse(why, consumer, "it reads the loops' result through two different maps");
    Ops inserts = partition_tiles(&partition);
    for (int i = 0; i < inserts.count; i++)
        if (!has_tile_for(consumer, c.index, slice_of(inserts.at[i]), why))
            return false;
    Op *first = partition.chain.at[0].op;
    redirect_size_queries(&partition);
    if (!gather_operands(consumer, c.source, first, why))
        return false;

    c.in_place = can_overwrite_source(&c);
    c.is_source = ints_filled(consumer->num_operands, false);
    /* Moved above the loops, on the tensor that they start from, it has its sizes there. */
    for (int i = 0; i < consumer->num_operands; i++)
        if (operand(consumer, i) == c.source) {
            c.is_source.at[i] = true;
            set_operand(consumer, i, partition.start);
        }
    move_op(consumer, builder_before(first));
    build_size_checks(consumer);
    Values outputs =
        c.in_place ? NO_VALUES : operand_range(consumer, c.s.num_inputs, c.s.num_inits);
    outputs = consume_chain(&c, partition.chain, outputs);
    replace_op(consumer, c.in_place ? VALUES(c.source) : outputs);
    return true;
}
