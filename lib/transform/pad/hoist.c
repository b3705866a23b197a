/*
 *   for i                              %packed = for j: insert pad(%b[j]) at j / step
 *     for j                      =>    for i
 *       use pad(%b[j])                   for j
 *                                          use %packed[j / step]
 */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "support/intern.h"
#include "transform/common/constants.h"
#include "transform/common/padding.h"
#include "transform/common/reshapes.h"
#include "transform/expand/composite.h"
#include "transform/pad/pad.h"

PaddedTile padded_tile_of(Value *tile)
{
    Op *cut = defined_by(tile, TENSOR_EXTRACT_SLICE);
    bool is_slice = cut && operand(cut, 0)->type->rank == tile->type->rank;
    PaddedTile padded = {.source = is_slice ? operand(cut, 0) : tile,
                         .slice = is_slice ? slice_of(cut) : whole_slice(tile)};
    padded.kept = ints_iota(tile->type->rank);
    padded.low = constant_exprs(ints_filled(tile->type->rank, 0));
    padded.sizes = exprs_copy(padded.slice.sizes);
    return padded;
}

PaddedTile deep_tile_of(Value *tile)
{
    PaddedTile padded = padded_tile_of(tile);
    if (padded.source == tile && defined_by(tile, TENSOR_EXTRACT_SLICE)) {
        padded.source = operand(tile->op, 0);
        padded.slice = slice_of(tile->op);
        padded.kept = kept_dims(tile->op);
    }
    for (Op *outer; (outer = defined_by(padded.source, TENSOR_EXTRACT_SLICE)) &&
                    operand(outer, 0)->type->rank == padded.source->type->rank;) {
        padded.slice = slice_compose(slice_of(outer), padded.slice);
        padded.source = operand(outer, 0);
    }
    return padded;
}

Exprs bounding_sizes(Exprs sizes)
{
    sizes = exprs_copy(sizes);
    int64_t bound;
    for (int dim = 0; dim < sizes.count; dim++)
        if (upper_bound(sizes.at[dim], &bound) && bound > 0)
            sizes.at[dim] = expr_constant(bound);
    return sizes;
}

static Exprs loop_bounds(const Op *loop)
{
    return indices_of(operand_range(loop, 0, FOR_BOUNDS));
}

static Exprs tile_exprs(const PaddedTile *tile)
{
    Exprs exprs = exprs_copy(tile->slice.offsets);
    PUSH_ALL(exprs, tile->slice.sizes);
    PUSH_ALL(exprs, tile->slice.strides);
    PUSH_ALL(exprs, tile->low);
    return exprs;
}

/* Also gives, in `exprs`, all that the packing nest computes. */
static Ints trace_variation(const PaddedTile *tile, Ops loops, Exprs *exprs)
{
    Ints varies = ints_filled(loops.count, false);
    *exprs = tile_exprs(tile);
    for (int i = 0; i < loops.count; i++) {
        for (int j = 0; j < exprs->count; j++)
            varies.at[i] |= expr_contains(exprs->at[j], expr_value(for_index(loops.at[i])));
        Exprs bounds = varies.at[i] ? loop_bounds(loops.at[i]) : (Exprs){0};
        PUSH_ALL(*exprs, bounds);
    }
    return varies;
}

Ints varying_loops(const PaddedTile *tile, Ops loops)
{
    return trace_variation(tile, loops, &(Exprs){0});
}

/* A size for the loop's dim of the packed tensor that is known above `outermost`, or NULL. */
static Expr *trips_bound(const Op *loop, const Op *outermost)
{
    Expr *trips = trip_count(loop);
    int64_t bound;
    if (is_invariant_in(trips, outermost))
        return index_simplify(expr_max(trips, expr_constant(0)));
    return upper_bound(trips, &bound) && bound > 0 ? expr_constant(bound) : NULL;
}

static bool can_hoist(const PaddedTile *tile, Ops loops)
{
    Op *outermost = LAST(loops);
    if (outermost->kind != SCF_FOR || !is_index(for_index(outermost)->type) ||
        op_attr(outermost, "unsignedCmp") || is_defined_inside(tile->source, outermost))
        return false;
    Exprs exprs, leaves = {0};
    Ints varies = trace_variation(tile, loops, &exprs);
    for (int i = 0; i < loops.count; i++)
        if (varies.at[i] && !trips_bound(loops.at[i], outermost))
            return false;
    for (int i = 0; i < exprs.count; i++)
        expr_leaves(exprs.at[i], &leaves);
    for (int i = 0; i < leaves.count; i++)
        if (!is_invariant_in(leaves.at[i], outermost) &&
            (leaves.at[i]->kind != EXPR_VALUE || !loop_of_index(leaves.at[i]->value)))
            return false;
    for (int i = 0; i < tile->sizes.count; i++)
        if (!is_invariant_in(tile->sizes.at[i], outermost))
            return false;
    return can_cut_to_source(tile, loops);
}

Ops hoistable_loops(const PaddedTile *tile, Op *user, int64_t limit)
{
    Ops loops = {0};
    for (Op *loop = op_parent(user); loops.count < limit; loop = op_parent(loop)) {
        PUSH(loops, loop);
        if (!can_hoist(tile, loops)) {
            loops.count--;
            break;
        }
    }
    return loops;
}

Ops packing_loops(const PaddedTile *tile, Ops loops)
{
    Ints varies = varying_loops(tile, loops);
    Ops outermost_first = {0};
    for (int i = loops.count - 1; i >= 0; i--)
        if (varies.at[i])
            PUSH(outermost_first, loops.at[i]);
    return outermost_first;
}

Exprs with_loop_index(Exprs exprs, const Op *loop, Expr *index)
{
    Exprs moved = ZEROED(Exprs, exprs.count);
    for (int i = 0; i < exprs.count; i++)
        moved.at[i] = expr_replace(exprs.at[i], expr_value(for_index(loop)), index);
    return moved;
}

/* Equal for two nests that pack the same tiles, such as those of a loop and of its remainder. */
static const void *packing_key(const PaddedTile *tile, Ops loops)
{
    Exprs exprs;
    trace_variation(tile, loops, &exprs);
    Ops packing = packing_loops(tile, loops);
    for (int i = 0; i < packing.count; i++)
        exprs = with_loop_index(exprs, packing.at[i], expr_dim(i));
    PUSH_ALL(exprs, tile->sizes);
    const void *parts[] = {tile->source, tile->value, dense_array_attr(64, tile->permutation),
                           dense_array_attr(64, tile->kept),
                           intern(exprs.at, (size_t)exprs.count * sizeof(Expr *))};
    return intern(parts, sizeof parts);
}

static Value *find_packed(const Context *context, const PaddedTile *tile, Op *user, Ops loops)
{
    Value *packed = context->shared ? map_get(context->shared, packing_key(tile, loops)) : NULL;
    return packed && !is_erased(packed->op) && is_available_at(packed, user) ? packed : NULL;
}

bool is_packed_above(const Context *context, const PaddedTile *tile, Op *user, Ops loops)
{
    return find_packed(context, tile, user, loops) != NULL;
}

static Exprs stored_sizes(const PaddedTile *tile)
{
    Exprs sizes = exprs_copy(tile->sizes);
    for (int i = 0; i < tile->permutation.count; i++)
        sizes.at[i] = tile->sizes.at[tile->permutation.at[i]];
    return sizes;
}

Value *build_transposed(Builder *at, Value *tensor, Ints permutation)
{
    Value *transposed = build_transposed_tensor(at, tensor, permutation);
    Attr *constant = evaluate_constant(transposed);
    /* A splat may stand for a fill or a tensor.empty, which are better left writable. */
    bool folds = constant && (constant->count > 1 || constant_of(tensor));
    return folds ? build_constant(at, constant) : transposed;
}

static Value *build_one_tile(Builder *at, const PaddedTile *tile, Slice slice, Exprs low)
{
    Value *value = build_reduced_slice(at, tile->source, slice, tile->kept);
    Exprs high = ZEROED(Exprs, low.count);
    bool grows = false;
    for (int dim = 0; dim < high.count; dim++) {
        Expr *added = expr_sub(tile->sizes.at[dim], slice.sizes.at[tile->kept.at[dim]]);
        high.at[dim] = index_simplify(expr_sub(added, low.at[dim]));
        grows |= !expr_is(high.at[dim], 0) || !expr_is(low.at[dim], 0);
    }
    if (grows || (tile->nofold && !tile->permutation.count)) {
        Value *padding = build_any_constant(at, tile->value->type, tile->value->bits);
        value = result(build_pad(at, value, low, high, tile->sizes, padding), 0);
        set_attr(value->op, "nofold", tile->nofold ? unit_attr() : NULL);
    }
    return tile->permutation.count ? build_transposed(at, value, tile->permutation) : value;
}

/* Where the tile of the current trip of `loops` lies in the packed tensor. */
static Slice packed_slice(const PaddedTile *tile, Ops loops)
{
    Exprs offsets = {0}, sizes = {0}, stored = stored_sizes(tile);
    for (int i = 0; i < loops.count; i++) {
        Exprs bounds = loop_bounds(loops.at[i]);
        PUSH(offsets,
             expr_binary(EXPR_FLOORDIV, expr_sub(expr_value(for_index(loops.at[i])), bounds.at[0]),
                         bounds.at[2]));
        PUSH(sizes, expr_constant(1));
    }
    for (int dim = 0; dim < stored.count; dim++) {
        PUSH(offsets, expr_constant(0));
        PUSH(sizes, stored.at[dim]);
    }
    return slice_at(offsets, sizes);
}

/* `copies` are the first loops of the nest, which stand for the same of `loops`. */
static Exprs in_nest(Exprs exprs, Ops loops, Ops copies)
{
    for (int i = 0; i < copies.count; i++)
        exprs = with_loop_index(exprs, loops.at[i], expr_value(for_index(copies.at[i])));
    return exprs;
}

static Value *build_nest(Builder *at, const PaddedTile *tile, Ops loops, Ops copies, Value *packed)
{
    if (copies.count == loops.count) {
        Slice slice = {in_nest(tile->slice.offsets, loops, copies),
                       in_nest(tile->slice.sizes, loops, copies),
                       in_nest(tile->slice.strides, loops, copies)};
        Value *padded = build_one_tile(at, tile, slice, in_nest(tile->low, loops, copies));
        return packed ? build_insert_slice(at, padded, packed, packed_slice(tile, copies)) : padded;
    }
    Op *original = loops.at[copies.count];
    Values bounds = build_indices(at, in_nest(loop_bounds(original), loops, copies));
    Op *loop = build_for(at, bounds.at[0], bounds.at[1], bounds.at[2], VALUES(packed));
    for_index(loop)->name = for_index(original)->name;
    PUSH(copies, loop);
    Builder *inside = builder_at_end(op_body(loop), at->location);
    Value *filled = build_nest(inside, tile, loops, copies, for_carried(loop, 0));
    build_yield(inside, VALUES(filled));
    return result(loop, 0);
}

Exprs packed_sizes(const PaddedTile *tile, Ops loops)
{
    Ops packing = packing_loops(tile, loops);
    Exprs sizes = packed_slice(tile, packing).sizes;
    for (int i = 0; i < packing.count; i++)
        sizes.at[i] = trips_bound(packing.at[i], LAST(loops));
    return sizes;
}

static Value *build_all_tiles(const PaddedTile *tile, Op *place, Ops packing, Exprs sizes)
{
    Builder *at = builder_before(place);
    const char *suffix = tile->nofold ? "_packed" : "_padded";
    Value *empty = packing.count ? name_after(build_empty(at, sizes, tile->source->type->element),
                                              tile->source, suffix, suffix + 1)
                                 : NULL;
    Value *packed = build_nest(at, tile, packing, (Ops){0}, empty);
    return packed == tile->source ? packed : name_after(packed, tile->source, suffix, suffix + 1);
}

Value *build_packed_tile(const Context *context, const PaddedTile *tile, Op *user, Ops loops)
{
    Ops packing = packing_loops(tile, loops);
    Value *packed = tile->nofold ? find_packed(context, tile, user, loops) : NULL;
    if (!packed) {
        PaddedTile inside = cut_to_source(*tile, loops);
        packed = build_all_tiles(&inside, loops.count ? LAST(loops) : user, packing,
                                 packed_sizes(&inside, loops));
        if (context->shared && tile->nofold)
            map_put(context->shared, packing_key(tile, loops), packed);
    }
    return build_tile_read(tile, packed, user, packing);
}

Value *build_tile_read(const PaddedTile *tile, Value *packed, Op *user, Ops packing)
{
    if (!packing.count)
        return packed;
    Ints kept = ints_iota(packed->type->rank);
    return build_reduced_slice(builder_before(user), packed, packed_slice(tile, packing),
                               (Ints){kept.at + packing.count, tile->sizes.count, 0});
}

Hoisted packing_nest_of(const PaddedTile *tile, Value *packed)
{
    Hoisted parts = {0};
    for (Op *op; packed != tile->source && (op = packed->op) && op->num_operands;) {
        if (op->kind == TENSOR_PAD)
            return (Hoisted){op, parts.nest};
        if (op->kind == SCF_FOR && !parts.nest)
            parts.nest = op;
        packed = op->kind == SCF_FOR ? for_yielded(op, 0) : operand(op, 0);
    }
    return parts;
}
