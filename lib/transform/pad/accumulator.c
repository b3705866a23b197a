/*
 * A padded init stays padded from one trip to the next.
 *
 *   for k iter_args(%c)                        %p = for k iter_args(%p = pad(%c[i]))
 *     %r = matmul outs(pad(%c[i]))       =>      yield matmul outs(%p)
 *     yield insert (slice %r) in %c[i]         insert (slice %p) in %c[i]
 */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/named.h"
#include "dialect/scf/build.h"
#include "dialect/tensor/shape.h"
#include "transform/common/build_index.h"
#include "transform/pad/pad.h"

/* The round trip of one carried tensor through a loop's body. */
typedef struct {
    Op *loop;
    int carried;
    PaddedTile tile;
    Value *updated; /* the padded tile after this trip */
    Ops way_back;   /* from there to the yield */
} Trip;

/*
 * What the one user of a padded tile makes of it, or NULL. Padding that an earlier trip has written
 * over must reach no real element and no trap.
 */
static Value *updated_version(Value *padded)
{
    if (!has_one_use(padded) || padded->uses->user->block != value_block(padded))
        return NULL;
    Op *user = padded->uses->user;
    int index = use_index(padded->uses);
    if (user->kind == SCF_FOR) {
        Value *inner = updated_version(for_carried(user, index - FOR_BOUNDS));
        bool is_yielded = inner == for_yielded(user, index - FOR_BOUNDS) && has_one_use(inner);
        return is_yielded ? result(user, index - FOR_BOUNDS) : NULL;
    }
    if (!has_trait(user, STRUCTURED) || user->num_results != 1 || index != user->num_operands - 1)
        return NULL;
    Block *body = structured_of(user).body;
    for (Op *op = body->first; op != body->last; op = op->next)
        if (!is_speculatable(op))
            return NULL;
    return result(user, 0);
}

static bool are_invariant(Exprs exprs, const Op *loop)
{
    for (int i = 0; i < exprs.count; i++)
        if (!is_invariant_in(exprs.at[i], loop))
            return false;
    return true;
}

static bool is_way_back(const Trip *trip, Op *op, Value *value, bool *is_cut, bool *is_whole)
{
    if (op->kind == TENSOR_EXTRACT_SLICE && !*is_cut)
        return *is_cut =
                   result(op, 0)->type->rank == value->type->rank &&
                   slices_equal(slice_of(op), slice_at(trip->tile.low, trip->tile.slice.sizes));
    if (op->kind == TENSOR_INSERT_SLICE && !*is_whole)
        return *is_whole = operand(op, 1) == trip->tile.source &&
                           slices_equal(slice_of(op), trip->tile.slice);
    bool copies = op->kind == LINALG_NAMED && op->name == find_named_op("linalg.copy")->name &&
                  operand(op, 1)->type->element == value->type->element;
    return copies || op->kind == TENSOR_CAST ||
           op->kind == BUFFERIZATION_MATERIALIZE_IN_DESTINATION;
}

static bool find_way_back(Trip *trip)
{
    Value *value = trip->updated;
    bool is_cut = false, is_whole = slices_equal(trip->tile.slice, whole_slice(trip->tile.source));
    while (has_one_use(value) && value != for_yielded(trip->loop, trip->carried)) {
        Op *op = value->uses->user;
        if (op->num_results != 1 || operand(op, 0) != value ||
            !is_way_back(trip, op, value, &is_cut, &is_whole))
            return false;
        PUSH(trip->way_back, op);
        value = result(op, 0);
    }
    return is_cut && is_whole && has_one_use(value);
}

/* The carried tensor goes stale, so nothing else may look at its elements. */
static bool has_no_other_reader(const Trip *trip, Value *value, const Op *pad)
{
    FOR_USES (use, value) {
        Op *user = use->user;
        bool is_own =
            user == pad || user->kind == TENSOR_DIM ||
            (user == operand(pad, 0)->op && has_no_other_reader(trip, result(user, 0), pad));
        for (int i = 0; i < trip->way_back.count; i++)
            is_own |= user == trip->way_back.at[i];
        if (!is_own)
            return false;
    }
    return true;
}

static bool find_trip(Op *pad, Trip *trip)
{
    Value *padded = result(pad, 0), *padding = uniform_padding(pad);
    *trip = (Trip){.loop = op_parent(pad), .tile = padded_tile_of(operand(pad, 0))};
    PaddedTile *tile = &trip->tile;
    trip->updated = updated_version(padded);
    if (loop_of_carried(tile->source) != trip->loop || !padding || !constant_of(padding) ||
        !trip->updated)
        return false;
    if (!runs_at_least_once(trip->loop) && !is_inside_source(tile, trip->loop))
        return false;
    trip->carried = tile->source->index - 1;
    tile->low = mixed_list(pad, "static_low", 1);
    Exprs all = mixed_list(pad, "static_high", segment_start(pad, 2));
    PUSH_ALL(all, tile->low);
    PUSH_ALL(all, tile->slice.offsets);
    PUSH_ALL(all, tile->slice.sizes);
    PUSH_ALL(all, tile->slice.strides);
    return are_invariant(all, trip->loop) && find_way_back(trip) &&
           has_no_other_reader(trip, tile->source, pad);
}

static void move_above(Op *pad, const Trip *trip)
{
    Builder *at = builder_before(trip->loop);
    Value *part = build_slice(at, for_init(trip->loop, trip->carried), trip->tile.slice);
    Values operands = VALUES(build_shaped_cast(at, part, operand(pad, 0)->type));
    for (int i = 1; i < pad->num_operands; i++)
        PUSH(operands, build_index(at, index_of(operand(pad, i))));
    set_operand(op_body(pad)->last, 0, build_constant(at, constant_of(uniform_padding(pad))));
    set_operands(pad, operands);
    move_op(pad, at);
}

static void carry_padded(Op *pad, Trip *trip)
{
    Value *init = for_init(trip->loop, trip->carried), *padded = result(pad, 0);
    Use *use = padded->uses;
    Op *cut = operand(pad, 0)->op;
    move_above(pad, trip);
    Op *loop = for_with_more(trip->loop, VALUES(padded)), *yield = op_body(loop)->last;
    int last = loop->num_results - 1;
    set_operand(use->user, use_index(use), for_carried(loop, last));
    set_operand(yield, last, trip->updated);
    set_operand(yield, trip->carried, for_carried(loop, trip->carried));
    for (int i = trip->way_back.count - 1; i >= 0; i--)
        erase_op(trip->way_back.at[i]);

    Builder *after = builder_after(loop);
    Value *part =
        build_slice(after, result(loop, last), slice_at(trip->tile.low, trip->tile.slice.sizes));
    replace_uses(result(loop, trip->carried),
                 build_insert_slice(after, part, init, trip->tile.slice));
    replace_uses(for_carried(loop, trip->carried), init);
    if (cut && !op_has_uses(cut))
        erase_op(cut);
    Ints dropped = ints_filled(loop->num_results, false);
    dropped.at[trip->carried] = true;
    for_without(loop, dropped);
}

bool hoist_accumulator(Op *pad, int64_t limit)
{
    int64_t hoisted = 0;
    for (Trip trip; hoisted < limit && find_trip(pad, &trip); hoisted++)
        carry_padded(pad, &trip);
    return hoisted > 0;
}
