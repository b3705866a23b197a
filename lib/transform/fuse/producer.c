/* Pulls a producer into the loops that start from its result, or that read slices of it. */
#include "analysis/bounds.h"
#include "analysis/groups.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/fuse/fuse.h"
#include "transform/fuse/partition.h"
#include "transform/peel/peel.h"
#include "transform/tile/tile_op.h"

/* `init` is the tile's init, or NULL to take it from the producer's. */
static Op *produce_slice(Builder *at, const Structured *s, Slice slice, Value *init)
{
    at->location = s->op->location;
    Value *whole = structured_init(s, 0);
    Values given = ZEROED(Values, s->maps.count);
    if (!init && defined_by(whole, TENSOR_EMPTY))
        init = build_empty(at, slice.sizes, whole->type->element);
    given.at[s->num_inputs] = init;
    return build_tile(at, s, tile_for_slice(s, s->num_inputs, slice), given);
}

static bool has_one_tensor(Op *producer, Diagnostic *why)
{
    return is_fusable(producer, why) &&
           (producer->num_results == 1 || refuse(why, producer, "it has several results"));
}

/* The tile that `insert` replaces, as it is read before. */
static Ops reads_of_tile(const Op *insert)
{
    Ops reads = {0};
    FOR_USES (use, operand(insert, 1))
        if (use->user->kind == TENSOR_EXTRACT_SLICE &&
            slices_equal(slice_of(use->user), slice_of(insert)))
            PUSH(reads, use->user);
    return reads;
}

static bool can_start_tiles(Op *producer, Ops inserts, Diagnostic *why)
{
    for (int i = 0; i < inserts.count; i++) {
        Ops reads = reads_of_tile(inserts.at[i]);
        if (reads.count > 1 ||
            (reads.count && result(reads.at[0], 0)->type->rank != result(producer, 0)->type->rank))
            return refuse(why, producer, "a tile is read in more than one way");
        if (!has_tile_for(producer, producer->num_operands - 1, slice_of(inserts.at[i]), why))
            return false;
    }
    return true;
}

static void start_tiles(Op *producer, const Partition *partition, Ops *tiles)
{
    Structured s = structured_of(producer);
    Value *init = structured_init(&s, 0);
    Ops inserts = partition_tiles(partition);
    build_size_checks(producer);
    for (int i = 0; i < inserts.count; i++) {
        Ops reads = reads_of_tile(inserts.at[i]);
        if (!reads.count)
            continue;
        Op *read = reads.at[0];
        Builder *at = builder_before(read);
        Value *source = operand(read, 0) == partition->start ? init : operand(read, 0);
        Value *untouched = build_slice(at, source, slice_of(read));
        Op *tile = produce_slice(at, &s, slice_of(read), untouched);
        PUSH(*tiles, tile);
        replace_op(read, VALUES(build_shaped_cast(at, result(tile, 0), result(read, 0)->type)));
    }
    Link first = partition->chain.at[0];
    set_operand(first.op, first.op->kind == SCF_FOR ? FOR_BOUNDS + first.index : 1, init);
}

bool fuse_init_producer(Op *producer, Ops *tiles, Diagnostic *why)
{
    *tiles = (Ops){0};
    if (!has_one_tensor(producer, why))
        return false;
    Value *start = result(producer, 0);
    Structured s = structured_of(producer);
    if (!sole_user(start) && s.num_loops && !is_elementwise(&s))
        return refuse(why, producer, "its other users would repeat its work");
    refuse(why, producer, "no loop nest starts from its result and visits each tile once");
    FOR_USES (use, start) {
        Op *user = use->user, *first;
        Partition partition;
        if (user->block != producer->block)
            continue;
        if (partition_starting_at(start, user, &partition)) {
            if (!can_start_tiles(producer, partition_tiles(&partition), why))
                continue;
            start_tiles(producer, &partition, tiles);
            return true;
        }
        if (user->kind == SCF_FOR && sweeps_repeatedly(user, use_index(use) - FOR_BOUNDS) &&
            runs_at_least_once(user) && !runs_exactly_once(user) && is_elementwise(&s))
            return peel_loop(user, PEEL_FIRST, &first, why);
    }
    return false;
}

/* The outermost place, below the producer, from which the slice is the same on every trip. */
static Op *earliest_place(const Op *producer, Op *read)
{
    Slice slice = slice_of(read);
    Op *place = read;
    while (place->block != producer->block && op_parent(place)->kind == SCF_FOR &&
           runs_at_least_once(op_parent(place))) {
        Op *loop = op_parent(place);
        for (int dim = 0; dim < slice.sizes.count; dim++)
            if (!is_invariant_in(slice.offsets.at[dim], loop) ||
                !is_invariant_in(slice.sizes.at[dim], loop))
                return place;
        place = loop;
    }
    return place;
}

/* Each loop between the two moves the slice on by at least its size. */
static bool is_read_once(const Op *producer, const Op *place, Slice slice)
{
    for (; place->block != producer->block; place = op_parent(place)) {
        Op *loop = op_parent(place);
        bool moves_on = false;
        for (int dim = 0; loop->kind == SCF_FOR && dim < slice.sizes.count; dim++) {
            Expr *index = expr_value(for_index(loop)), *offset = slice.offsets.at[dim];
            Expr *next = expr_replace(offset, index, expr_add(index, index_of(for_step(loop))));
            moves_on |= next != offset && is_at_most(slice.sizes.at[dim], expr_sub(next, offset));
        }
        if (!moves_on)
            return false;
    }
    return true;
}

static bool repeats_no_work(const Op *producer, Ops reads, Diagnostic *why)
{
    enum { MAX_READS = 64 };
    for (int i = 0; i < reads.count; i++) {
        Slice slice = slice_of(reads.at[i]);
        bool is_once = reads.count <= MAX_READS &&
                       is_read_once(producer, earliest_place(producer, reads.at[i]), slice);
        for (int j = 0; is_once && j < i; j++)
            is_once = slices_disjoint(slice, slice_of(reads.at[j]));
        if (!is_once)
            return refuse(why, producer, "some of its elements would be computed more than once");
    }
    return true;
}

bool fuse_sliced_producer(Op *producer, bool may_recompute, Ops *tiles, Diagnostic *why)
{
    *tiles = (Ops){0};
    if (!has_one_tensor(producer, why))
        return false;
    Structured s = structured_of(producer);
    Ops reads = {0};
    FOR_USES (use, result(producer, 0)) {
        Op *user = use->user;
        if (user->kind == TENSOR_EXTRACT_SLICE &&
            result(user, 0)->type->rank == use->value->type->rank) {
            if (!has_tile_for(producer, s.num_inputs, slice_of(user), why))
                return false;
            PUSH(reads, user);
        } else if (user->kind != TENSOR_DIM && !may_recompute) {
            return refuse(why, producer, "%s needs all of its result", user->name);
        }
    }
    if (!reads.count)
        return refuse(why, producer,
                      "nothing reads a slice of its result; tile the consumer first");
    if (!may_recompute && !repeats_no_work(producer, reads, why))
        return false;

    build_size_checks(producer);
    for (int i = 0; i < reads.count; i++) {
        Builder *at = builder_before(earliest_place(producer, reads.at[i]));
        Op *tile = produce_slice(at, &s, slice_of(reads.at[i]), NULL);
        PUSH(*tiles, tile);
        replace_op(reads.at[i],
                   VALUES(build_shaped_cast(at, result(tile, 0), result(reads.at[i], 0)->type)));
    }
    return true;
}
