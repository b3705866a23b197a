/*
 *   %b = exp(%a)                        for i
 *   for i                        =>       %t = exp(%a[i])
 *     use(%b[i])                          use(%t)
 *
 * A loop nest that starts from the producer's result and visits each tile once starts from the
 * producer's own init instead, and the tile is produced where it is first read.
 */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/parallel.h"
#include "transform/fuse/conditions.h"
#include "transform/fuse/reshaped_slice.h"
#include "transform/tile/tileable.h"
#include "transform/tile/winograd.h"

/* Of a producer that computes something. Reads are compared in pairs. */
enum { MAX_READS = 64 };

typedef struct {
    Op *op;      /* an extract_slice */
    int index;   /* of the result that it shows */
    bool is_own; /* of a tile that is about to be updated, and can be produced where it lies */
    Op *place;
    Tile tile;
    int leader; /* the read whose copy of the producer serves this one too */
} Read;

typedef struct {
    Partition partition;
    int index;
} Start;

typedef struct {
    Tileable t;
    const Fusion *fusion;
    Op *reshape;   /* the only user of the result, if it is that op's slices that are read */
    bool is_cheap; /* to compute again */
    VEC(Read) reads;
    VEC(Start) starts;
    LoopSet cut;
    bool stays; /* some use needs the original */
} Producer;

static Tile tile_of_slice(const Producer *p, int index, Slice slice)
{
    if (p->t.is_structured)
        return tile_for_slice(&p->t.s, p->t.s.num_inputs + index, slice);
    if (p->t.op->kind == LINALG_WINOGRAD_OUTPUT)
        slice = winograd_output_box(p->t.op, slice);
    Tile tile = {.offsets = constant_exprs(ints_filled(p->t.extents.count, 0)),
                 .sizes = p->t.extents};
    for (int loop = 0; loop < p->t.extents.count; loop++)
        if (!expr_is(slice.offsets.at[loop], 0) || slice.sizes.at[loop] != p->t.extents.at[loop])
            tile = tile_with(tile, loop, slice.offsets.at[loop], slice.sizes.at[loop]);
    return tile;
}

static bool can_produce(Producer *p, int index, Slice slice, Diagnostic *why)
{
    LoopSet cut = 0;
    if (!p->t.is_structured) {
        Tile tile = tile_of_slice(p, index, slice);
        for (int loop = 0; loop < tile.sizes.count; loop++)
            if (has_loop(p->t.must_be_static, loop) && !expr_is_constant(tile.sizes.at[loop]))
                return refuse(why, p->t.op, "its tiles need a static size along loop %d: peel it",
                              loop);
        return slices_equal(output_slice(&p->t, index, tile), slice)
                   ? has_separate_tiles(&p->t, tile.cut, why)
                   : refuse(why, p->t.op, "a slice of its result is not one of its tiles");
    }
    if (!has_tile_for(p->t.op, p->t.s.num_inputs + index, slice, p->fusion, &cut, why))
        return false;
    p->cut |= cut;
    return true;
}

/* Finding the reads. */

static bool can_start(Producer *p, int index, const Partition *partition, Diagnostic *why)
{
    Links tiles = partition_tiles(partition);
    for (int i = 0; i < tiles.count; i++)
        if (!can_produce(p, index, tiles.at[i]->box, why))
            return false;
    return true;
}

/* All that is read of the producer starts one nest, which each trip of `loop` runs again. */
static bool only_starts_passes(Producer *p, const Op *loop)
{
    const Op *nest = NULL;
    for (int i = 0; i < p->t.op->num_results; i++)
        FOR_USES (use, result(p->t.op, i)) {
            Partition pass;
            if (use->user->kind == TENSOR_DIM)
                continue;
            if (use->user != loop ||
                !partition_per_trip(loop, use_index(use) - FOR_BOUNDS, &pass) ||
                !can_start(p, i, &pass, &(Diagnostic){0}))
                return false;
            const Link *first = &pass.chain.at[0];
            if (!has_private_source(first) || (nest && first->op != nest))
                return false;
            nest = first->op;
        }
    return true;
}

/* Asked before the loop is peeled, so that it is not peeled for a fusion that is then refused. */
static bool will_pay_in_first_block(Producer *p, const Op *loop)
{
    return p->is_cheap || !p->fusion->must_pay || p->fusion->multi_use ||
           only_starts_passes(p, loop);
}

/* Under a blocked reduction, only the first block sees the producer's result. */
static void expose_first_blocks(Producer *p, int index)
{
    Value *value = result(p->t.op, index);
    if (!p->t.is_structured || !is_elementwise(&p->t.s) || p->fusion->into ||
        p->fusion->keeps_loops || !(p->is_cheap || sole_user(value)))
        return;
    Ops loops = {0};
    uint64_t listed = fresh_mark();
    FOR_USES (use, value) {
        Op *loop = use->user;
        Partition pass;
        if (loop->block == p->t.op->block && loop->mark != listed &&
            partition_per_trip(loop, use_index(use) - FOR_BOUNDS, &pass) && can_expose_trip(loop) &&
            can_start(p, index, &pass, &(Diagnostic){0}) && will_pay_in_first_block(p, loop)) {
            loop->mark = listed;
            PUSH(loops, loop);
        }
    }
    for (int i = 0; i < loops.count; i++)
        expose_trip(loops.at[i], true);
}

/* The outermost place, below the producer, from which the slice is the same on every trip. */
static Op *earliest_place(const Producer *p, Op *read)
{
    Slice slice = slice_of(read);
    const Block *target = p->fusion->into ? target_round(p->fusion->into, read) : NULL;
    Op *place = read;
    while (place->block != p->t.op->block && place->block != target &&
           op_parent(place)->kind == SCF_FOR && runs_at_least_once(op_parent(place))) {
        Op *loop = op_parent(place);
        for (int dim = 0; dim < slice.sizes.count; dim++)
            if (!is_invariant_in(slice.offsets.at[dim], loop) ||
                !is_invariant_in(slice.sizes.at[dim], loop))
                return place;
        place = loop;
    }
    return place;
}

/* The slice is taken in a target that the producer is not in, or on the way to one. */
static bool serves_target(const Producer *p, const Op *read)
{
    const Targets *into = p->fusion->into;
    if (!into || target_round(into, read) != target_round(into, p->t.op))
        return true;
    FOR_USES (use, result(read, 0))
        if (leads_to_target(into, use->user) ||
            (use->user->kind == TENSOR_EXTRACT_SLICE && serves_target(p, use->user)))
            return true;
    return false;
}

/* Going row by row is for copies, such as the windows of im2col: anything else would slow down. */
static bool see_through_reshape(const Producer *p, Slice *slice, Diagnostic *why)
{
    bool is_exact, only_moves = p->t.is_structured && p->t.s.body->first == p->t.s.body->last;
    return (find_source_slice(p->reshape, *slice, slice, &is_exact) &&
            (is_exact || only_moves || !p->fusion->must_pay)) ||
           refuse(why, p->t.op, "a slice of its reshaped result is not one of its tiles");
}

static bool add_read(Producer *p, int index, Op *op, Diagnostic *why)
{
    Slice slice = slice_of(op);
    if (!serves_target(p, op) || (p->reshape && !see_through_reshape(p, &slice, why)) ||
        !can_produce(p, index, slice, why))
        return false;
    Read read = {op, index, .place = earliest_place(p, op), .tile = tile_of_slice(p, index, slice)};
    if (!read.tile.cut && read.place->block == p->t.op->block)
        return false;
    PUSH(p->reads, read);
    return true;
}

/* Each worker of an scf.forall sees a shared output as it was before the loop. */
static void add_shared_reads(Producer *p, int index, const Use *use, Diagnostic *why)
{
    Op *forall = use->user;
    Value *shared =
        forall_shared(forall, use_index(use) - forall->num_operands + forall->num_results);
    FOR_USES (inner, shared)
        if (inner->user->kind == TENSOR_EXTRACT_SLICE)
            add_read(p, index, inner->user, why);
}

static bool add_start(Producer *p, int index, const Use *use, Diagnostic *why)
{
    Start start = {.index = index};
    if (!p->t.is_structured || use->user->block != p->t.op->block || !ends_tiles(use->user))
        return false;
    if (!partition_starting_at(use, &start.partition))
        return refuse(why, p->t.op,
                      "the loop that starts from its result does not visit each tile just once");
    if (!enters_target(&start.partition, p->fusion->into) ||
        !can_start(p, index, &start.partition, why))
        return false;
    PUSH(p->starts, start);
    Link *first = &start.partition.chain.at[0];
    Ops own = first->body.count ? (Ops){0} : reads_of_tile(first);
    for (int i = 0; i < own.count; i++)
        own.at[i]->mark = p->t.op->mark;
    return true;
}

static void find_reshaped_reads(Producer *p, Diagnostic *why)
{
    p->reshape = sole_user(result(p->t.op, 0));
    FOR_USES (use, result(p->reshape, 0))
        if (use->user->kind != TENSOR_DIM)
            p->stays |= use->user->kind != TENSOR_EXTRACT_SLICE || !add_read(p, 0, use->user, why);
}

static void find_reads(Producer *p, int index, Diagnostic *why)
{
    Value *value = result(p->t.op, index);
    if (p->t.op->num_results == 1 && sole_user(value) && is_reshape(sole_user(value))) {
        find_reshaped_reads(p, why);
        return;
    }
    p->t.op->mark = fresh_mark();
    FOR_USES (use, value) {
        int kind = use->user->kind;
        if (kind == TENSOR_DIM || kind == TENSOR_EXTRACT_SLICE || add_start(p, index, use, why))
            continue;
        p->stays = true;
        if (kind == SCF_FORALL && !p->fusion->must_pay)
            add_shared_reads(p, index, use, why);
    }
    FOR_USES (use, value)
        if (use->user->kind == TENSOR_EXTRACT_SLICE && use->user->mark != p->t.op->mark)
            p->stays |= !add_read(p, index, use->user, why);
}

/* Weighing them. */

static Slice read_box(const Producer *p, const Read *read)
{
    return p->reshape ? slice_of(read->op) : slice_at(read->tile.offsets, read->tile.sizes);
}

static bool comes_before(Op *a, Op *b)
{
    Op *holder = ancestor_in(a->block, b);
    return holder && (a->order < holder->order || (a == holder && a != b));
}

static bool shares_copies(const Producer *p)
{
    return !p->is_cheap && p->reads.count <= MAX_READS;
}

/* Reads of the same tile share the copy that comes first. */
static void choose_leaders(Producer *p)
{
    bool shares = shares_copies(p);
    for (int i = 0; i < p->reads.count; i++) {
        int *leader = &p->reads.at[i].leader;
        *leader = i;
        for (int j = 0; shares && j < p->reads.count; j++) {
            const Read *other = &p->reads.at[j], *best = &p->reads.at[*leader];
            if ((other->place == best->place ? j < *leader
                                             : comes_before(other->place, best->place)) &&
                slices_equal(read_box(p, other), read_box(p, best)))
                *leader = j;
        }
    }
}

static bool is_computed_once(const Producer *p, int index)
{
    const Read *read = &p->reads.at[index];
    for (Op *op = read->place; op->block != p->t.op->block; op = op_parent(op)) {
        Op *parent = op_parent(op);
        if (parent->kind != SCF_IF &&
            (parent->kind == FUNC_FUNC || !moves_on(read_box(p, read), parent)))
            return false;
    }
    for (int i = 0; i < index; i++)
        if (p->reads.at[i].leader == i &&
            !slices_disjoint(read_box(p, read), read_box(p, &p->reads.at[i])))
            return false;
    return true;
}

static bool repeats_no_work(Producer *p)
{
    if (p->stays || p->reads.count > MAX_READS)
        return false;
    if (p->starts.count)
        return !p->reads.count && (p->starts.count == 1 ||
                                   sole_user(p->starts.at[0].partition.start) ==
                                       p->starts.at[p->starts.count - 1].partition.chain.at[0].op);
    choose_leaders(p);
    for (int i = 0; i < p->reads.count; i++)
        if (p->reads.at[i].leader == i && !is_computed_once(p, i))
            return false;
    return true;
}

static bool is_updated(const Value *value)
{
    FOR_USES (use, value)
        if (has_trait(use->user, LOOP) ||
            (has_trait(use->user, STRUCTURED) && use_index(use) >= input_count(use->user)))
            return true;
    return false;
}

/* Making a fill again costs no more than the copy that updating a slice of it would take. */
static bool keep_what_pays(Producer *p, Diagnostic *why)
{
    if (p->fusion->multi_use || repeats_no_work(p))
        return true;
    int kept = 0;
    for (int i = 0; i < p->reads.count; i++)
        if (is_updated(result(p->reads.at[i].op, 0)))
            p->reads.at[kept++] = p->reads.at[i];
    p->reads.count = kept;
    return (p->is_cheap && kept + p->starts.count) ||
           refuse(why, p->t.op, "some of its elements would be computed more than once");
}

/* Building the copies. */

static void take_over_start(Producer *p, const Start *start, uint64_t taken)
{
    narrow_partition(&start->partition);
    Value *init = structured_init(&p->t.s, start->index);
    Links tiles = partition_tiles(&start->partition);
    for (int i = 0; i < tiles.count; i++) {
        Ops reads = reads_of_tile(tiles.at[i]);
        for (int j = 0; j < reads.count; j++) {
            Op *op = reads.at[j];
            if (op->mark != taken)
                PUSH(p->reads, (Read){op, start->index, true, op,
                                      .tile = tile_of_slice(p, start->index, slice_of(op))});
            op->mark = taken;
        }
    }
    Use *first = link_source(&start->partition.chain.at[0]);
    set_operand(first->user, use_index(first), init);
}

static Value *build_init_part(Builder *at, Value *whole, Slice slice)
{
    return defined_by(whole, TENSOR_EMPTY) ? build_empty(at, slice.sizes, whole->type->element)
                                           : build_slice(at, whole, slice);
}

/* Where the copy for `leader` puts a result: in the tile that is to hold it, if there is one. */
static Value *build_output(const Producer *p, Builder *at, int leader, int index, Value *whole)
{
    Slice slice = output_slice(&p->t, index, p->reads.at[leader].tile);
    bool shares = shares_copies(p);
    for (int i = shares ? 0 : leader; i < (shares ? p->reads.count : leader + 1); i++) {
        const Read *read = &p->reads.at[i];
        if (read->leader != leader || read->index != index || !read->is_own)
            continue;
        Value *holder = operand(read->op, 0);
        bool is_carried = holder->op != p->t.op && is_available_at(holder, at->before);
        return build_slice(at, is_carried ? holder : whole, slice);
    }
    return build_init_part(at, whole, slice);
}

static BuiltTile build_copy_for(const Producer *p, int leader, Values outputs)
{
    const Read *read = &p->reads.at[leader];
    Builder *at = builder_before(read->place);
    at->location = p->t.op->location;
    Values parts = ZEROED(Values, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        parts.at[i] = build_output(p, at, leader, i, outputs.at[i]);
    /* With the type of the slice that it replaces, it needs no cast that would hide it. */
    Type *type = result(read->op, 0)->type;
    if (type->rank == parts.at[read->index]->type->rank && p->t.is_structured)
        parts.at[read->index] = build_shaped_cast(at, parts.at[read->index], type);
    return build_tile_of(at, &p->t, read->tile, parts);
}

typedef struct {
    const Producer *p;
    Value *init;
    Op *copy;
} SourceTile;

static Value *build_source_tile(Builder *at, Slice slice, void *context)
{
    SourceTile *self = context;
    Value *init = build_init_part(at, self->init, slice);
    BuiltTile built =
        build_tile_of(at, &self->p->t, tile_of_slice(self->p, 0, slice), VALUES(init));
    self->copy = built.op;
    return built.results.at[0];
}

static BuiltTile build_reshaped_copy_for(const Producer *p, int leader, Values outputs)
{
    const Read *read = &p->reads.at[leader];
    Builder *at = builder_before(read->place);
    at->location = p->t.op->location;
    SourceTile tile = {p, outputs.at[0], NULL};
    Values results = ZEROED(Values, 1);
    results.at[0] =
        build_reshaped_slice(at, p->reshape, slice_of(read->op), build_source_tile, &tile);
    return (BuiltTile){tile.copy, results};
}

static Ops build_copies(Producer *p)
{
    if (p->t.is_structured)
        p->t = tileable_of(prepare_for_tiles(p->t.op, p->cut));
    Op *op = p->t.op;
    Values outputs = p->t.is_structured ? operand_range(op, p->t.s.num_inputs, op->num_results)
                                        : build_tiled_outputs(&p->t);
    uint64_t taken = fresh_mark();
    for (int i = 0; i < p->starts.count; i++)
        take_over_start(p, &p->starts.at[i], taken);
    choose_leaders(p);
    BuiltTile *built = NEW_ARRAY(BuiltTile, p->reads.count);
    Ops copies = {0};
    for (int i = 0; i < p->reads.count; i++)
        if (p->reads.at[i].leader == i) {
            built[i] = (p->reshape ? build_reshaped_copy_for : build_copy_for)(p, i, outputs);
            PUSH(copies, built[i].op);
        }
    for (int i = 0; i < p->reads.count; i++) {
        const Read *read = &p->reads.at[i];
        Builder *at = builder_before(read->op);
        Value *part = built[read->leader].results.at[read->index];
        if (result(read->op, 0)->type->rank < part->type->rank) {
            Slice all = slice_of(read->op);
            all.offsets = constant_exprs(ints_filled(all.sizes.count, 0));
            part = build_reduced_slice(at, part, all, kept_dims(read->op));
        }
        replace_op(read->op, VALUES(build_shaped_cast(at, part, result(read->op, 0)->type)));
    }
    if (p->reshape && !op_has_uses(p->reshape))
        erase_op(p->reshape);
    erase_if_unused(op);
    return copies;
}

static bool describe_producer(Producer *p, Op *op, Diagnostic *why)
{
    if (has_trait(op, STRUCTURED) || (p->fusion->must_pay && !is_winograd(op))
            ? !is_fusable(op, why)
            : !expect_tileable(op, why))
        return false;
    if (!op->num_results || !is_pure(op))
        return refuse(why, op, "only ops on tensors without side effects can be fused");
    p->t = tileable_of(op);
    p->is_cheap = p->t.is_structured && is_broadcast(&p->t.s);
    return true;
}

bool fuse_producer(Op *producer, const Fusion *fusion, Ops *tiles, Diagnostic *why)
{
    Producer p = {.fusion = fusion};
    if (!describe_producer(&p, producer, why))
        return false;
    refuse(why, producer, "no %s reads a slice of its result; tile the consumer first",
           fusion->into ? "loop of 'into'" : "op");
    /* Peeling for one result would spoil what had been found of another. */
    for (int i = 0; i < producer->num_results; i++)
        expose_first_blocks(&p, i);
    for (int i = 0; i < producer->num_results; i++)
        find_reads(&p, i, why);
    if (!p.reads.count && !p.starts.count)
        return false;
    if (fusion->must_pay && !keep_what_pays(&p, why))
        return false;
    if (!p.is_cheap && p.reads.count > MAX_READS)
        return refuse(why, producer, "more than %d slices of it are read", MAX_READS);
    Ops copies = build_copies(&p);
    for (int i = 0; i < copies.count; i++)
        if (!fuse_producer(copies.at[i], fusion, tiles, &(Diagnostic){0}))
            PUSH(*tiles, copies.at[i]);
    return true;
}
