/* Automatic packing: the operand that a tile reads as vectors is laid out in reading order. */
#include <inttypes.h>

#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/arith/fold.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "target/cost.h"

#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/pad/pad.h"

enum { MAX_HOIST = 8 };

/* Rows are padded to whole registers, so that each starts on a cache line's boundary. */
static PaddedTile describe_tile(Value *input, int lane_dim, int64_t lanes)
{
    PaddedTile tile = padded_tile_of(input);
    tile.nofold = true;
    tile.value = scalar_attr(tile.source->type->element, 0);
    if (lane_dim < 0)
        return tile;
    int rank = tile.sizes.count;
    bool is_transposed = false;
    for (int dim = lane_dim + 1; dim < rank; dim++)
        is_transposed |= tile.source->type->shape[dim] != 1;
    int64_t width;
    if (upper_bound(tile.sizes.at[lane_dim], &width) && width > 0)
        tile.sizes.at[lane_dim] =
            expr_constant(is_transposed || width <= lanes / 2 ? width : round_up(width, lanes));
    for (int dim = 0; is_transposed && dim < rank; dim++)
        PUSH(tile.permutation, dim == rank - 1 ? lane_dim : dim + (dim >= lane_dim));
    return tile;
}

static bool is_dense_tile(const PaddedTile *tile)
{
    bool has_rows = false;
    for (int dim = 0; dim < tile->sizes.count; dim++) {
        if (has_rows && tile->sizes.at[dim] != extent_of(tile->source, dim))
            return false;
        has_rows |= assumed_size(tile->sizes.at[dim]) != 1;
    }
    return true;
}

/* The tiles below a loop that reads them again on each trip. */
typedef struct {
    int depth;    /* counts the loops up to that one */
    bool is_tile; /* it is just one */
    Reuse reuse;
} ReusedBlock;
typedef VEC(ReusedBlock) ReusedBlocks;

/* From the innermost out. */
static ReusedBlocks reused_blocks(const PaddedTile *tile, Ops loops)
{
    int64_t element = storage_bytes(tile->source->type->element);
    Ints varies = varying_loops(tile, loops), all = INTS(element), run = INTS(element), uses = {0};
    for (int dim = 0; dim < tile->sizes.count; dim++)
        PUSH(all, assumed_size(tile->sizes.at[dim]));
    PUSH(run, LAST(all));
    int last = tile->sizes.count - 1;
    int64_t row = last < 0 ? DYNAMIC : tile->source->type->shape[last];
    ReusedBlocks blocks = {0};
    for (int i = 0; i < loops.count; i++) {
        int64_t trips = assumed_size(trip_count(loops.at[i]));
        PUSH(*(varies.at[i] ? &all : &uses), trips);
        if (last >= 0 &&
            expr_contains(tile->slice.offsets.at[last], expr_value(for_index(loops.at[i]))))
            PUSH(run, trips);
        Reuse reuse = {ints_product(all), ints_product(run),
                       row == DYNAMIC ? 0 : ints_product(INTS(row, element)), ints_product(uses)};
        if (!varies.at[i])
            PUSH(blocks, (ReusedBlock){i + 1, ints_find((Ints){varies.at, i, 0}, true) < 0, reuse});
    }
    return blocks;
}

static bool stays_in_cache(const Context *context, ReusedBlock block)
{
    return block.reuse.bytes / 2 <= packing_budget(context->target);
}

/* The number of loops to pack above, or -1. It ends on a loop that reuses the whole block. */
static int choose_depth(const Context *context, const PaddedTile *tile, Op *op, Ops loops)
{
    for (int depth = 0; depth <= loops.count; depth++)
        if (is_packed_above(context, tile, op, (Ops){loops.at, depth, 0}))
            return depth;
    bool is_transposed = tile->permutation.count > 0;
    ReusedBlocks blocks =
        is_transposed || !is_dense_tile(tile) ? reused_blocks(tile, loops) : (ReusedBlocks){0};
    int chosen = is_transposed ? 0 : -1;
    for (int i = 0; i < blocks.count; i++)
        if ((blocks.at[i].is_tile || stays_in_cache(context, blocks.at[i])) &&
            (is_transposed || packing_pays(context->target, blocks.at[i].reuse)))
            chosen = blocks.at[i].depth;
    return chosen;
}

/* Packing a constant is free, and it is kept just once only if its remainders are packed too. */
static bool is_strided_weight(const Context *context, const PaddedTile *tile)
{
    Attr *constant = constant_of(tile->source);
    return constant && !is_dense_tile(tile) &&
           constant->count > context->target->l1_bytes / storage_bytes(constant->type->element);
}

/* With a negative count of loops, only a constant is packed; else the result is NULL. */
static Op *read_packed(const Context *context, Op *op, int index, const PaddedTile *tile, Ops loops)
{
    Value *packed = build_constant_tile(*tile, op);
    if (!packed && loops.count < 0)
        return NULL;
    if (!packed)
        packed = build_packed_tile(context, tile, op, loops);
    Ints order = tile->permutation.count ? tile->permutation : ints_iota(tile->sizes.count);
    Slice used = whole_slice(packed);
    for (int dim = 0; dim < order.count; dim++)
        used.sizes.at[dim] = tile->slice.sizes.at[order.at[dim]];
    Value *part = build_slice(builder_before(op), packed, used);
    if (tile->permutation.count)
        return read_transposed(op, index, part, order);
    set_operand(op, index, part);
    return op;
}

bool pack_operands(const Context *context, Op *op, Diagnostic *why)
{
    Structured s = structured_of(op);
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    LoopSet sequential = sequential_loops(&s);
    if (!op->num_results || !sequential || plan.lane_loop < 0 ||
        (has_loop(sequential, plan.lane_loop) && !plan.has_reuse))
        return refuse(why, op,
                      "only a reduction on tensors that reuses vectors gains by packing; to pad "
                      "it, give --dims");
    bool packed_any = false;
    for (int i = 0; i < s.num_inputs; i++) {
        int lane_dim = map_find_dim(s.maps.at[i], plan.lane_loop);
        Value *input = operand(op, i);
        if (lane_dim < 0 || !is_tensor(input->type) || !is_scalar(input->type->element) ||
            input->type->layout)
            continue;
        PaddedTile tile = describe_tile(input, lane_dim, plan.lanes);
        if (tile.permutation.count ? plan.lanes == 1 : has_loop(sequential, plan.lane_loop))
            continue;
        if (is_splat_constant(tile.source, &(Bits){0}))
            continue;
        Ops loops = hoistable_loops(&tile, op, MAX_HOIST);
        loops.count = choose_depth(context, &tile, op, loops);
        if (loops.count < 0 && !is_strided_weight(context, &tile))
            continue;
        build_size_checks(op);
        Op *reader = read_packed(context, op, i, &tile, loops);
        op = reader ? reader : op;
        packed_any |= reader != NULL;
    }
    return packed_any || context->is_explicit ||
           refuse(why, op, "no operand is reused enough for packing to pay");
}

/* Above the outermost loop that reuses a block that fits the cache, or else the first to reuse. */
static int depth_of_reuse(const Context *context, const PaddedTile *tile, Ops loops)
{
    ReusedBlocks blocks = reused_blocks(tile, loops);
    int chosen = 0;
    for (int i = 0; i < blocks.count; i++)
        if (!chosen || stays_in_cache(context, blocks.at[i]))
            chosen = blocks.at[i].depth;
    return chosen;
}

/* A size that shrinks in the last trip of a loop that the copy goes above grows to its bound. */
static Op *pack_input(const Context *context, Op *op, int index)
{
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    int lane_dim = map_find_dim(structured_of(op).maps.at[index], plan.lane_loop);
    PaddedTile tile = describe_tile(operand(op, index), lane_dim, plan.lanes);
    Exprs exact = tile.sizes;
    tile.sizes = bounding_sizes(exact);
    Ops loops = hoistable_loops(&tile, op, MAX_HOIST);
    loops.count = depth_of_reuse(context, &tile, loops);
    for (int dim = 0; dim < exact.count; dim++)
        if (!loops.count || is_invariant_in(exact.at[dim], LAST(loops)))
            tile.sizes.at[dim] = exact.at[dim];
    return read_packed(context, op, index, &tile, loops);
}

bool pack_listed_operands(const Context *context, Op *op, Ints inputs, Diagnostic *why)
{
    for (int i = 0; i < inputs.count; i++) {
        Type *type = inputs.at[i] < input_count(op) ? operand(op, (int)inputs.at[i])->type : NULL;
        if (!type || !is_tensor(type) || !is_scalar(type->element) || type->layout)
            return refuse(why, op, "operand %" PRId64 " is not an input that is a plain tensor",
                          inputs.at[i]);
    }
    build_size_checks(op);
    for (int i = 0; i < input_count(op); i++)
        if (ints_find(inputs, i) >= 0)
            op = pack_input(context, op, i);
    return true;
}
