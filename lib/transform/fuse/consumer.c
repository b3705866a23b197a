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
#include "transform/common/parallel.h"
#include "transform/fuse/conditions.h"
#include "transform/fuse/partition.h"

enum { MAX_UPDATES = 64, DEEP_SUM = 1536 };

typedef struct {
    Structured s;
    int leader;          /* the operand whose tiles it follows */
    Partition **sources; /* per operand: how the same loops make it, or NULL */
    Links *source_tiles;
    LoopSet cut;
    bool in_place; /* the result takes the place of the leader, tile by tile */
    Ops made;
} Consumer;

/* Where the tile is known, and more can be computed from it. */
static Op *tile_place(const Link *tile)
{
    if (tile->revisits)
        return tile->op->next;
    return tile->op->kind == TENSOR_PARALLEL_INSERT_SLICE ? op_parent(tile->op) : tile->op;
}

static bool boxes_agree(Slice a, Slice b)
{
    for (int dim = 0; dim < a.sizes.count; dim++)
        if (a.offsets.at[dim] != b.offsets.at[dim] ||
            index_simplify(a.sizes.at[dim]) != index_simplify(b.sizes.at[dim]))
            return false;
    return true;
}

/* Beside each tile of the leader stands the very tile of this operand that goes with it. */
static bool keeps_step(const Consumer *c, int index, Links tiles)
{
    Links led = c->source_tiles[c->leader];
    if (tiles.count != led.count || !is_indexed_plainly(&c->s, index))
        return false;
    for (int i = 0; i < tiles.count; i++) {
        const Link *tile = tiles.at[i], *leading = led.at[i];
        Tile needed = tile_for_slice(&c->s, c->leader, leading->box);
        bool is_ready = tile->revisits || leading->revisits
                            ? tile->op == leading->op && tile->revisits == leading->revisits
                            : tile->op->block == leading->op->block &&
                                  is_available_at(operand(tile->op, 0), tile_place(leading));
        if (!is_ready || !boxes_agree(tile->box, operand_slice(&c->s, index, needed)))
            return false;
    }
    return true;
}

/* A blank one, unless `value` is a source already: its loops must be narrowed only once. */
static Partition *partition_for(const Consumer *c, const Value *value)
{
    for (int i = 0; i < c->s.op->num_operands; i++)
        if (c->sources[i] && operand(c->s.op, i) == value)
            return c->sources[i];
    return NEW(Partition);
}

/* Finds the other sources, and returns what must be known before the loops. */
static Values find_sources(Consumer *c)
{
    Op *op = c->s.op, *first = c->sources[c->leader]->chain.at[0].op;
    Values needed = captured_values(op);
    for (int i = 0; i < op->num_operands; i++) {
        Value *value = operand(op, i);
        Partition *partition = partition_for(c, value);
        bool is_tiled = partition->end ||
                        (!is_available_at(value, first) && partition_ending_at(value, partition));
        if (is_tiled && (i == c->leader || keeps_step(c, i, partition_tiles(partition)))) {
            c->sources[i] = partition;
            c->source_tiles[i] = partition_tiles(partition);
            redirect_size_queries(value, partition->start);
        }
        PUSH(needed, c->sources[i] ? partition->start : value);
    }
    return needed;
}

static bool takes_tiles(Op *op, int index, const Partition *partition, const Fusion *fusion,
                        LoopSet *cut, Diagnostic *why)
{
    Links tiles = partition_tiles(partition);
    for (int i = 0; i < tiles.count; i++)
        if (!has_tile_for(op, index, tiles.at[i]->box, fusion, cut, why))
            return false;
    return true;
}

static bool plan_consumer(Consumer *c, Op *op, int leader, const Fusion *fusion, Diagnostic *why)
{
    *c = (Consumer){.s = structured_of(op), .leader = leader};
    c->sources = NEW_ARRAY(Partition *, op->num_operands);
    c->source_tiles = NEW_ARRAY(Links, op->num_operands);
    Partition *partition = c->sources[leader] = NEW(Partition);
    if (!partition_ending_at(operand(op, leader), partition))
        return refuse(why, op, "no tile of its operand is final before the loop ends");
    if (!enters_target(partition, fusion->into))
        return refuse(why, op, "the loops that make its operand are not those of 'into'");
    if (may_count_on_assertion(op, partition->chain.at[0].op))
        return refuse(why, op, "it cannot go before an assertion that it may count on");
    c->source_tiles[leader] = partition_tiles(partition);
    return takes_tiles(op, leader, partition, fusion, &c->cut, why) &&
           (gather_values(find_sources(c), partition->chain.at[0].op) ||
            refuse(why, op, "it needs a value that is only known after the loops"));
}

/* The input is the init, element for element, and no loop has made it. */
static bool is_updated_input(const Consumer *c, int index)
{
    const Structured *s = &c->s;
    return s->num_inits == 1 && index < s->num_inputs && !c->sources[index] && is_elementwise(s) &&
           operand(s->op, index) == structured_init(s, 0) && s->maps.at[index] == LAST(s->maps);
}

static bool can_overwrite_leader(const Consumer *c)
{
    const Structured *s = &c->s;
    Value *init = structured_init(s, 0), *source = operand(s->op, c->leader);
    for (int i = 0; i < s->num_inputs && defined_by(init, BUFFERIZATION_TO_TENSOR); i++)
        if (is_updated_input(c, i))
            return false;
    return s->num_inits == 1 && sole_user(source) == s->op && init->type == source->type &&
           is_elementwise(s) && s->maps.at[s->num_inputs] == s->maps.at[c->leader] &&
           (init == source || !reads_operand(s, s->num_inputs));
}

/* What the link inserts, with any dims of size 1 that it lacks. */
static Value *inserted_tile(Builder *at, const Link *tile)
{
    Value *part = operand(tile->op, 0);
    Type *whole = link_source(tile)->value->type;
    if (part->type->rank == whole->rank)
        return part;
    Value *full = build_empty(at, tile->box.sizes, whole->element);
    full = build_insert_slice(at, part, full, whole_slice(full));
    return build_shaped_cast(at, full,
                             with_shape(whole, attr_ints(op_attr(tile->op, "static_sizes"))));
}

/* `outputs` are the consumer's results so far; returns them with the next tile added. */
static Values consume_tile(Consumer *c, const Link *link, Values outputs)
{
    const Structured *s = &c->s;
    Builder *at = builder_before(tile_place(link));
    at->location = s->op->location;
    Tile tile = tile_for_slice(s, c->leader, link->box);
    Values given = ZEROED(Values, s->maps.count);
    for (int i = 0; i < given.count; i++) {
        if (c->sources[i])
            given.at[i] = inserted_tile(at, c->source_tiles[i].at[c->made.count]);
        else if (i >= s->num_inputs && c->in_place)
            given.at[i] = given.at[c->leader];
        else if (i >= s->num_inputs)
            given.at[i] = build_slice(at, outputs.at[i - s->num_inputs], operand_slice(s, i, tile));
        else if (!c->in_place && is_updated_input(c, i))
            given.at[i] = build_slice(at, outputs.at[0], operand_slice(s, i, tile));
        else
            given.at[i] = build_operand_tile(at, s, i, tile);
    }
    Op *op = build_tile(at, s, tile, given);
    PUSH(c->made, op);
    if (c->in_place)
        set_operand(link->op, 0, result(op, 0));
    Values updated = ZEROED(Values, outputs.count);
    for (int i = 0; i < outputs.count; i++) {
        Slice slice = operand_slice(s, s->num_inputs + i, tile);
        if (link->op->kind == TENSOR_INSERT_SLICE) {
            updated.at[i] = build_insert_slice(at, result(op, i), outputs.at[i], slice);
            continue;
        }
        Op *forall = op_parent(tile_place(link));
        build_parallel_insert(forall, result(op, i), forall->num_results - outputs.count + i,
                              slice);
    }
    return updated;
}

static Values consume_chain(Consumer *c, Chain chain, Values outputs);

static Values consume_loop(Consumer *c, const Link *link, Values outputs)
{
    Op *loop = link->op;
    int first = loop->num_results, count = outputs.count;
    if (count)
        loop =
            loop->kind == SCF_FOR ? for_with_more(loop, outputs) : forall_with_more(loop, outputs);
    Values arguments = op_body(loop)->arguments;
    Values yielded =
        consume_chain(c, link->body, (Values){arguments.at + arguments.count - count, count, 0});
    for (int i = 0; i < count && loop->kind == SCF_FOR; i++)
        set_operand(op_body(loop)->last, first + i, yielded.at[i]);
    return (Values){op_results(loop).at + first, count, 0};
}

static Values consume_chain(Consumer *c, Chain chain, Values outputs)
{
    for (int i = 0; i < chain.count; i++)
        outputs = (chain.at[i].body.count ? consume_loop : consume_tile)(c, &chain.at[i], outputs);
    return outputs;
}

static void read_from_start(Op *read, Value *start)
{
    set_operand(read, 0, start);
    if (!defined_by(start, TENSOR_EMPTY))
        return;
    Builder *at = builder_before(read);
    Type *type = result(read, 0)->type;
    Value *fresh = build_empty(at, extents_of(result(read, 0)), type->element);
    replace_op(read, VALUES(build_shaped_cast(at, fresh, type)));
}

/* Dead code goes by itself, but for what an scf.forall inserts. */
static void stop_sharing(Op *insert)
{
    Op *forall = op_parent(op_parent(insert));
    int output = operand(insert, 1)->index - forall_shared(forall, 0)->index;
    erase_op(insert);
    forall_without(forall, output);
}

/* A tensor that nothing reads any more need not be kept: its tiles start from its first value. */
static void release_source(Value *end)
{
    Partition partition;
    if (is_read(end) || !partition_ending_at(end, &partition))
        return;
    Op *origin = partition.start->op;
    if (!origin || (origin->kind != TENSOR_EMPTY && !has_trait(origin, STRUCTURED)))
        return;
    Links tiles = partition_tiles(&partition);
    for (int i = 0; i < tiles.count; i++) {
        Ops reads = reads_of_tile(tiles.at[i]);
        for (int j = 0; j < reads.count; j++)
            read_from_start(reads.at[j], partition.start);
        if (tiles.at[i]->op->kind == TENSOR_PARALLEL_INSERT_SLICE)
            stop_sharing(tiles.at[i]->op);
    }
}

static void consume(Consumer *c)
{
    Op *op = c->s.op;
    c->in_place = can_overwrite_leader(c);
    /* An op in no block keeps track of the sources while their loops are replaced. */
    Op *ends = op_create(SCF_YIELD, op->location, op_operands(op), NO_TYPES, NULL);
    /* Moved above the loops, on the tensors that they start from, it has its sizes there. */
    move_op(op, builder_before(c->sources[c->leader]->chain.at[0].op));
    for (int i = 0; i < op->num_operands; i++)
        if (c->sources[i]) {
            narrow_partition(c->sources[i]);
            c->source_tiles[i] = partition_tiles(c->sources[i]);
            set_operand(op, i, c->sources[i]->start);
        }
    c->s = structured_of(op = prepare_for_tiles(op, c->cut));
    Values outputs = c->in_place ? NO_VALUES : operand_range(op, c->s.num_inputs, c->s.num_inits);
    outputs = consume_chain(c, c->sources[c->leader]->chain, outputs);
    Value *leader = operand(ends, c->leader);
    if (c->in_place && result(op, 0)->name)
        leader->name = result(op, 0)->name;
    replace_op(op, c->in_place ? VALUES(leader) : outputs);
    for (int i = ends->num_operands - 1; i >= 0; i--) {
        Value *end = operand(ends, i);
        set_operands(ends, operand_range(ends, 0, i));
        if (c->sources[i])
            release_source(end);
    }
}

/* The last tensor to be finished is the only one whose loops can see all the others. */
static int latest_operand(const Op *op)
{
    int latest = -1;
    for (int i = 0; i < op->num_operands; i++) {
        Op *source = operand(op, i)->op;
        if (source && source->block == op->block && is_tensor(operand(op, i)->type) &&
            ends_tiles(source) && (latest < 0 || source->order > operand(op, latest)->op->order))
            latest = i;
    }
    return latest;
}

/* Of several results of the same loops, it may be another whose tiles come last or cut finest. */
static bool choose_leader(Consumer *c, Op *op, int latest, const Fusion *fusion, Diagnostic *why)
{
    if (plan_consumer(c, op, latest, fusion, why))
        return true;
    Chain chain = c->sources[latest]->chain;
    for (int i = 0; chain.count && i < op->num_operands; i++)
        if (operand(op, i) != operand(op, latest) &&
            !is_available_at(operand(op, i), chain.at[0].op) &&
            value_block(operand(op, i)) == op->block &&
            plan_consumer(c, op, i, fusion, &(Diagnostic){0}))
            return true;
    return false;
}

/* After so long a sum one more pass costs nothing, and a copy of the loop costs registers. */
static bool sums_deeply(const Op *loop)
{
    Ops ops = ops_within(loop);
    for (int i = 0; i < ops.count; i++) {
        if (!has_trait(ops.at[i], STRUCTURED))
            continue;
        Structured s = structured_of(ops.at[i]);
        Ints extents = static_values(loop_extents(&s));
        if (is_product(&s) && ints_find(extents, DYNAMIC) < 0 &&
            points_along(extents, s.reductions) >= DEEP_SUM)
            return true;
    }
    return false;
}

/* The loop passes over all of the operand on each trip, and the op could follow its last pass. */
static bool follows_last_block(Op *op, int index, const Fusion *fusion)
{
    Value *source = operand(op, index);
    Partition pass;
    return !fusion->keeps_loops && partition_per_trip(source->op, source->index, &pass) &&
           can_expose_trip(source->op) && !may_count_on_assertion(op, source->op) &&
           !(fusion->must_pay && sums_deeply(source->op)) &&
           (!fusion->into || leads_to_target(fusion->into, source->op)) &&
           takes_tiles(op, index, &pass, fusion, &(LoopSet){0}, &(Diagnostic){0});
}

/* The fill or broadcast that a chain of updates starts from, or NULL. */
static Op *starting_fill(Value *value)
{
    for (int i = 0; i < MAX_UPDATES && value->op && ends_tiles(value->op); i++)
        value = link_source(&(Link){.op = value->op, .index = value->index})->value;
    if (!value->op || !has_trait(value->op, STRUCTURED))
        return NULL;
    Structured s = structured_of(value->op);
    return is_broadcast(&s) ? s.op : NULL;
}

/*
 * The tiles of a mask or a bias would not suit an op that repeats them along an outer dim, or that
 * finishes a product whose own loops are yet to come.
 */
static bool is_side_input(const Structured *s, int index)
{
    Ints written = map_dims(LAST(s->maps));
    LoopSet followed = loops_of_operand(s, index);
    Ints extents = static_values(loop_extents(s));
    bool repeats = false;
    for (int dim = 0; dim < written.count && is_elementwise(s); dim++) {
        if (has_loop(followed, written.at[dim]) && repeats)
            return true;
        repeats |= !has_loop(followed, written.at[dim]) && extents.at[written.at[dim]] != 1;
    }
    for (int i = 0; i < s->num_inputs; i++) {
        Op *producer = operand(s->op, i)->op;
        if (!producer || !has_trait(producer, STRUCTURED) || !follows_anchor_by(s->op, i))
            continue;
        Structured made_by = structured_of(producer);
        if (is_product(&made_by))
            return true;
    }
    return false;
}

bool fuse_consumer(Op *consumer, const Fusion *fusion, Ops *tiles, Diagnostic *why)
{
    if (!is_fusable(consumer, why))
        return false;
    Structured s = structured_of(consumer);
    if (fusion->must_pay && is_product(&s))
        return refuse(why, consumer, "a product is faster in tiles of its own");
    int latest = latest_operand(consumer);
    if (latest < 0)
        return refuse(why, consumer,
                      "none of its operands is made by a loop; tile the producer first");
    if (fusion->must_pay && is_side_input(&s, latest))
        return refuse(why, consumer, "the tiles of that operand would not suit it");
    Fusion deeper = *fusion;
    deeper.into = NULL;
    Consumer c;
    if (choose_leader(&c, consumer, latest, fusion, why)) {
        consume(&c);
        for (int i = 0; i < c.made.count; i++)
            if (!fuse_consumer(c.made.at[i], &deeper, tiles, &(Diagnostic){0}))
                PUSH(*tiles, c.made.at[i]);
        return true;
    }
    if (!follows_last_block(consumer, latest, fusion))
        return false;
    Op *fill = starting_fill(operand(consumer, latest));
    expose_trip(operand(consumer, latest)->op, false);
    if (!fuse_consumer(consumer, &deeper, tiles, why))
        PUSH(*tiles, consumer);
    if (fill && !is_erased(fill))
        fuse_producer(fill, &(Fusion){.must_pay = true}, &(Ops){0}, &(Diagnostic){0});
    return true;
}
