/*
 *   %c = matmul ins(%a, %b) outs(%init)   =>   %c = for i = 0 to 10 step 4, carrying %init
 *                                                     %t = matmul ins(%a[i], %b) outs(%init[i])
 *                                                     insert %t at i
 */
#include "transform/tile/nest.h"

#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/parallel.h"
#include "transform/common/sizes.h"
#include "transform/common/tags.h"

/* Where the recursion stands. */
typedef struct {
    int level;
    Tile tile;
    Exprs starts;   /* per loop, of the first tile of this round and this worker */
    Values outputs; /* the tensors being updated, which hold `window` of the results */
    Tile window;
    bool is_tail;
} Place;

/* The tiles that one loop goes through. */
typedef struct {
    Expr *lower, *upper, *step, *size;
    bool is_exact;      /* every tile is full */
    bool is_overlapped; /* by moving the last one back */
} Span;

static Values build_level(const TileNest *nest, Builder *at, Place place);

static const Stage *stage_at(const TileNest *nest, const Place *place)
{
    return &nest->stages.at[place->level];
}

/* The reduction loops that have a partial result per place in a tile. */
static LoopSet widened_loops(const TileNest *nest)
{
    return nest->partial & ~nest->shared;
}

/* The same, in the order of their dims in a partial result. */
static Ints widened_order(const TileNest *nest)
{
    Ints all = complete_order(nest->tiling.partial_loops, nest->t.extents.count), widened = {0};
    for (int i = 0; i < all.count; i++)
        if (has_loop(widened_loops(nest), all.at[i]))
            PUSH(widened, all.at[i]);
    return widened;
}

static Expr *widened_size(const TileNest *nest, int loop)
{
    Expr *size = nest->tiling.sizes.at[loop], *extent = nest->t.extents.at[loop];
    return is_at_most(extent, size) ? extent : size;
}

Exprs partial_sizes(const TileNest *nest)
{
    Exprs sizes = {0};
    Ints widened = widened_order(nest);
    for (int i = 0; i < widened.count; i++)
        PUSH(sizes, widened_size(nest, (int)widened.at[i]));
    for (int i = 0; i < nest->loops.count; i++)
        if (has_loop(nest->partial & nest->shared, nest->loops.at[i]))
            PUSH(sizes, nest->tiling.shares.at[nest->loops.at[i]].count);
    return sizes;
}

static void add_dim(Slice *slice, Expr *offset, Expr *size)
{
    PUSH(slice->offsets, offset);
    PUSH(slice->sizes, size);
    PUSH(slice->strides, expr_constant(1));
}

static Slice slice_in_window(const TileNest *nest, int index, Tile tile, Tile window)
{
    Slice slice = output_slice(&nest->t, index, tile);
    Slice outer = output_slice(&nest->t, index, window);
    for (int dim = 0; dim < slice.offsets.count; dim++)
        slice.offsets.at[dim] = expr_sub(slice.offsets.at[dim], outer.offsets.at[dim]);
    Ints widened = widened_order(nest);
    for (int i = 0; i < widened.count; i++) {
        int loop = (int)widened.at[i];
        add_dim(&slice, expr_constant(0),
                has_loop(tile.cut, loop) ? tile.sizes.at[loop] : widened_size(nest, loop));
    }
    return slice;
}

/* Turns the widened loops of a tile into parallel ones, which index its further dims. */
static void widen_tile(const TileNest *nest, Op *generic)
{
    Structured s = structured_of(generic);
    Ints widened = widened_order(nest);
    for (int i = s.num_inputs; i < s.maps.count; i++) {
        Exprs results = map_results(s.maps.at[i]);
        for (int j = 0; j < widened.count; j++)
            PUSH(results, expr_dim((int)widened.at[j]));
        with_map(generic, i, affine_map(s.num_loops, 0, results));
    }
    set_attr(generic, "iterator_types",
             iterator_types_attr(s.num_loops, s.reductions & ~widened_loops(nest)));
}

static Values build_innermost(const TileNest *nest, Builder *at, Place place)
{
    BuiltTile built = build_tile_of(at, &nest->t, place.tile, place.outputs);
    if (widened_loops(nest))
        widen_tile(nest, built.op);
    if (place.is_tail)
        tag_as_tail(built.op);
    PUSH(nest->tiled->tiles, built.op);
    return built.results;
}

static bool reduces(const TileNest *nest, int64_t loop)
{
    return nest->t.is_structured && is_reduction(&nest->t.s, (int)loop);
}

static const char *index_name(const TileNest *nest, int64_t loop)
{
    static const char *const parallel[] = {"i", "j", "m", "n"};
    static const char *const reduction[] = {"k", "l", "r"};
    int position = 0;
    for (int earlier = 0; earlier < loop; earlier++)
        position += reduces(nest, earlier) == reduces(nest, loop);
    return reduces(nest, loop) ? reduction[position % COUNT_OF(reduction)]
                               : parallel[position % COUNT_OF(parallel)];
}

/* Tags and records the loop of a stage, and gives the place for its body. */
static Builder *enter_loop(const TileNest *nest, Op *loop, const Place *place)
{
    set_tag(loop, stage_at(nest, place)->tag);
    if (place->is_tail)
        tag_as_tail(loop);
    PUSH(nest->tiled->loops, loop);
    return builder_at_end(op_body(loop), loop->location);
}

/* Builds the next level as the body of an scf.for. */
static Values fill_for(const TileNest *nest, Op *loop, Place place)
{
    Builder *inside = enter_loop(nest, loop, &place);
    bool carries_sum = reduces(nest, stage_at(nest, &place)->loops.at[0]);
    place.outputs = for_carried_values(loop);
    for (int i = 0; i < place.outputs.count; i++)
        named(place.outputs.at[i], carries_sum ? "partial" : "out");
    /* A first yield lets the analyses see that the carried tensors keep their sizes. */
    inside->before = build_yield(inside, place.outputs);
    place.level++;
    set_operands(op_body(loop)->last, build_level(nest, inside, place));
    return op_results(loop);
}

static Op *open_for(Builder *at, Span span, Values outputs)
{
    Values bounds = build_indices(at, EXPRS(span.lower, span.upper, span.step));
    return build_for(at, bounds.at[0], bounds.at[1], bounds.at[2], outputs);
}

static Span whole_span(const TileNest *nest, const Place *place, int64_t loop)
{
    Expr *size = nest->tiling.sizes.at[loop];
    Span span = {place->starts.at[loop], nest->t.extents.at[loop], .step = size, .size = size};
    if (has_loop(nest->shared, loop)) {
        span.step = expr_mul(size, nest->tiling.shares.at[loop].count);
        span.is_exact = divides_evenly(nest, loop);
    }
    return span;
}

static Tile tile_in_span(const TileNest *nest, Tile tile, int loop, Span span, Value *position)
{
    Expr *index = expr_value(named(position, index_name(nest, loop)));
    Expr *length = expr_sub(span.upper, span.lower);
    if (expr_is_constant(length) && is_at_most(length, span.size))
        return tile_with(tile, loop, span.lower, length);
    if (span.is_overlapped)
        index = index_simplify(expr_min(index, expr_sub(span.upper, span.size)));
    if (span.is_exact || span.is_overlapped)
        return tile_with(tile, loop, index, span.size);
    return tile_with(tile, loop, index,
                     index_simplify(expr_min(span.size, expr_sub(span.upper, index))));
}

/* The stage's first loop goes through `first`, and the others through all their tiles. */
static Values build_parallel_loop(const TileNest *nest, Builder *at, Place place, Span first)
{
    Ints loops = stage_at(nest, &place)->loops;
    VEC(Span) spans = {0};
    Exprs lower = {0}, upper = {0}, steps = {0};
    for (int i = 0; i < loops.count; i++) {
        PUSH(spans, i ? whole_span(nest, &place, loops.at[i]) : first);
        PUSH(lower, LAST(spans).lower);
        PUSH(upper, LAST(spans).upper);
        PUSH(steps, LAST(spans).step);
    }
    Op *op = build_parallel(at, lower, upper, steps);
    Builder *inside = enter_loop(nest, op, &place);
    for (int i = 0; i < loops.count; i++)
        place.tile = tile_in_span(nest, place.tile, (int)loops.at[i], spans.at[i],
                                  op_body(op)->arguments.at[i]);
    place.level++;
    return build_level(nest, inside, place);
}

static Values build_loop(const TileNest *nest, Builder *at, Place place, Span span)
{
    const Stage *stage = stage_at(nest, &place);
    if (stage->kind == STAGE_PARALLEL)
        return build_parallel_loop(nest, at, place, span);
    Op *op = open_for(at, span, place.outputs);
    place.tile = tile_in_span(nest, place.tile, (int)stage->loops.at[0], span, for_index(op));
    return fill_for(nest, op, place);
}

static Builder *branch_of(Op *guard, int index)
{
    return builder_at_end(guard->regions[index].first, guard->location);
}

/* An extent that turns out smaller than a tile leaves nothing to move back over. */
static Values build_overlapped(const TileNest *nest, Builder *at, Place place, Span span)
{
    Span overlapped = span;
    overlapped.is_overlapped = true;
    if (is_at_most(span.size, span.upper))
        return build_loop(nest, at, place, overlapped);
    Value *fits = build_index_comparison(at, CMPI_SLE, span.size, span.upper);
    Op *guard = build_if(at, fits, types_of(place.outputs));
    Builder *large = branch_of(guard, 0), *small = branch_of(guard, 1);
    build_yield(large, build_loop(nest, large, place, overlapped));
    place.is_tail = true;
    build_yield(small, build_loop(nest, small, place, span));
    return op_results(guard);
}

static Values build_chunks(const TileNest *nest, Builder *at, Place place)
{
    Span span = {.upper = expr_constant(0), .is_exact = true};
    for (int i = 0; i < nest->chunks.count; i++) {
        span.lower = span.upper;
        span.upper = expr_add(span.lower, nest->chunks.at[i].length);
        span.step = span.size = nest->chunks.at[i].tile_size;
        place.outputs = build_loop(nest, at, place, span);
    }
    return place.outputs;
}

static Values build_loops(const TileNest *nest, Builder *at, Place place)
{
    int loop = (int)stage_at(nest, &place)->loops.at[0];
    Span span = whole_span(nest, &place, loop), full = span;
    if (nest->chunks.count)
        return build_chunks(nest, at, place);
    if (has_loop(nest->tiling.overlapped, loop))
        return build_overlapped(nest, at, place, span);
    Expr *rest = index_simplify(expr_binary(EXPR_MOD, span.upper, span.size));
    full.upper = expr_sub(span.upper, rest);
    if (!has_loop(nest->tiling.peeled, loop) || expr_is(rest, 0) || expr_is(full.upper, 0))
        return build_loop(nest, at, place, span);
    full.is_exact = has_loop(nest->tiling.scalable, loop);
    place.outputs = build_loop(nest, at, place, full);
    place.is_tail = true;
    span.lower = full.upper;
    if (!expr_is_constant(rest))
        return build_loop(nest, at, place, span);
    place.tile = tile_with(place.tile, loop, span.lower, rest);
    place.level++;
    return build_level(nest, at, place);
}

static Values build_rounds(const TileNest *nest, Builder *at, Place place)
{
    int64_t loop = stage_at(nest, &place)->loops.at[0];
    Op *op = open_for(at, whole_span(nest, &place, loop), place.outputs);
    place.starts = exprs_copy(place.starts);
    place.starts.at[loop] =
        expr_value(named(for_index(op), formatted("%s_round", index_name(nest, loop))));
    return fill_for(nest, op, place);
}

/* One worker's part of the shared loops. */
typedef struct {
    Place place;
    Tile clamped; /* the place's tile, but empty where the worker has none */
    Expr *room;   /* it has a tile only if this is positive; NULL if that needs no guard */
} Worker;

static void take_share(const TileNest *nest, Worker *worker, int loop, Expr *id)
{
    Expr *size = nest->tiling.sizes.at[loop], *extent = nest->t.extents.at[loop];
    Expr *start = expr_add(worker->place.starts.at[loop], expr_mul(id, size));
    worker->place.starts.at[loop] = start;
    if (has_loop(nest->strided, loop))
        return;
    ShareMethod method = nest->tiling.shares.at[loop].method;
    Expr *room = expr_sub(extent, start), *ragged = index_simplify(expr_min(size, room));
    size = divides_evenly(nest, loop) ? size : ragged;
    worker->place.tile = tile_with(worker->place.tile, loop, start, size);
    if (method == SHARE_EQ || is_at_most(expr_constant(1), room)) {
        worker->clamped = tile_with(worker->clamped, loop, start, size);
        return;
    }
    start = index_simplify(expr_min(start, extent));
    size = index_simplify(expr_max(ragged, expr_constant(0)));
    worker->clamped = tile_with(worker->clamped, loop, start, size);
    worker->clamped.unsure |= loop_bit(loop);
    if (method == SHARE_PADDED && nest->t.is_structured) {
        worker->place.tile = tile_with(worker->place.tile, loop, start, size);
        worker->place.tile.unsure |= loop_bit(loop);
    } else {
        worker->room = worker->room ? expr_min(worker->room, room) : room;
    }
}

static Values build_guarded(const TileNest *nest, Builder *at, Worker worker)
{
    Values before = worker.place.outputs;
    worker.place.level++;
    if (!worker.room)
        return build_level(nest, at, worker.place);
    Value *has_tile = build_index_comparison(at, CMPI_SGT, worker.room, expr_constant(0));
    Op *guard = build_if(at, has_tile, types_of(before));
    Builder *inside = branch_of(guard, 0);
    build_yield(inside, build_level(nest, inside, worker.place));
    if (before.count)
        build_yield(branch_of(guard, 1), before);
    else
        region_keep_blocks(&guard->regions[1], NULL, 0);
    return op_results(guard);
}

/* Each worker updates its own slice of the shared outputs, and its own partial result. */
static Values fill_forall(const TileNest *nest, Op *forall, Worker worker, Exprs partial_ids)
{
    Builder *inside = enter_loop(nest, forall, &worker.place);
    Slice *slices = NEW_ARRAY(Slice, forall->num_results);
    worker.place.outputs = ZEROED(Values, forall->num_results);
    for (int i = 0; i < forall->num_results; i++) {
        Slice slice = slice_in_window(nest, i, worker.clamped, worker.place.window);
        Ints kept = ints_iota(slice.sizes.count);
        for (int n = 0; n < partial_ids.count; n++)
            add_dim(&slice, partial_ids.at[n], expr_constant(1));
        slices[i] = slice;
        worker.place.outputs.at[i] =
            build_reduced_slice(inside, forall_shared(forall, i), slice, kept);
    }
    worker.place.window = worker.place.tile;
    Values results = build_guarded(nest, inside, worker);
    for (int i = 0; i < results.count; i++)
        build_parallel_insert(forall, results.at[i], i, slices[i]);
    return op_results(forall);
}

static Values build_workers(const TileNest *nest, Builder *at, Place place)
{
    Ints loops = stage_at(nest, &place)->loops;
    Exprs counts = {0}, partial_ids = {0};
    for (int i = 0; i < loops.count; i++)
        if (!nest->tiling.shares.at[loops.at[i]].id)
            PUSH(counts, nest->tiling.shares.at[loops.at[i]].count);
    Op *forall =
        counts.count ? build_forall(at, counts, place.outputs, nest->tiling.mapping) : NULL;
    place.starts = exprs_copy(place.starts);
    Worker worker = {.place = place, .clamped = place.tile};
    for (int i = 0, next = 0; i < loops.count; i++) {
        int loop = (int)loops.at[i];
        Expr *id = nest->tiling.shares.at[loop].id;
        if (forall && !id)
            id = expr_value(named(op_body(forall)->arguments.at[next++],
                                  formatted("%s_worker", index_name(nest, loop))));
        take_share(nest, &worker, loop, id);
        if (has_loop(nest->partial, loop))
            PUSH(partial_ids, id);
    }
    return forall ? fill_forall(nest, forall, worker, partial_ids)
                  : build_guarded(nest, at, worker);
}

/* Outputs are sliced round the op, and also round a reduction's loop, which then carries a tile. */
static Values build_level(const TileNest *nest, Builder *at, Place place)
{
    const Stage *stage = place.level < nest->stages.count ? stage_at(nest, &place) : NULL;
    if (stage && stage->kind == STAGE_ROUNDS)
        return build_rounds(nest, at, place);
    if (stage && stage->kind == STAGE_WORKERS)
        return build_workers(nest, at, place);
    if (stage && !has_loop(nest->t.sequential, stage->loops.at[0]))
        return build_loops(nest, at, place);
    Place inner = place;
    inner.window = place.tile;
    inner.outputs = ZEROED(Values, place.outputs.count);
    for (int i = 0; i < place.outputs.count; i++)
        inner.outputs.at[i] = build_slice(at, place.outputs.at[i],
                                          slice_in_window(nest, i, place.tile, place.window));
    Values results = stage ? build_loops(nest, at, inner) : build_innermost(nest, at, inner);
    for (int i = 0; i < results.count; i++)
        results.at[i] = build_insert_slice(at, results.at[i], place.outputs.at[i],
                                           slice_in_window(nest, i, place.tile, place.window));
    return results;
}

Values build_nest(const TileNest *nest, Values outputs)
{
    Exprs zeros = constant_exprs(ints_filled(nest->t.extents.count, 0));
    Tile whole = {.offsets = zeros, .sizes = nest->t.extents};
    Place place = {.tile = whole, .starts = zeros, .outputs = outputs, .window = whole};
    return build_level(nest, builder_before(nest->t.op), place);
}
