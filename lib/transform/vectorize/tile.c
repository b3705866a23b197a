/* One tile becomes straight vector code: reads, the body on vectors, reductions, writes. */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/sizes.h"
#include "transform/common/tags.h"
#include "transform/vectorize/vectorizer.h"

static bool is_gathered(const Structured *s, int index, LoopSet moving)
{
    return reads_operand(s, index) && !is_straight(map_results(s->maps.at[index]), moving);
}

bool needs_gather(const Structured *s, VectorTile tile)
{
    LoopSet moving = moving_loops(tile) & ~unrolled_loops(s, tile.style);
    for (int i = 0; i < s->num_inputs; i++)
        if (is_gathered(s, i, moving))
            return true;
    return false;
}

/* Unrolled loops become the outermost. */
static bool can_unroll(const Context *context, const Structured *s, LoopSet unrolled,
                       Diagnostic *why)
{
    Ints first = {0};
    for (int loop = 0; loop < s->num_loops; loop++)
        if (has_loop(unrolled, loop))
            PUSH(first, loop);
    return can_reorder_loops(context, s, complete_order(first, s->num_loops), why);
}

bool can_vectorize_tile(const Context *context, const Structured *s, VectorTile tile,
                        Diagnostic *why)
{
    LoopSet unrolled = unrolled_loops(s, tile.style), moving = moving_loops(tile) & ~unrolled;
    LoopSet reduced = moving & sequential_loops(s);
    if (!can_vectorize_body(s, moving, why) || !has_independent_points(s, why) ||
        (unrolled && !can_unroll(context, s, unrolled, why)))
        return false;
    for (int i = 0; i < s->num_inputs; i++)
        if (is_gathered(s, i, moving) && !can_gather_from(operand(s->op, i)))
            return refuse(why, s->op, "operand %d needs a gather, but its rows may not be dense",
                          i);
    for (int i = s->num_inputs; i < s->maps.count; i++)
        if ((loops_of_operand(s, i) & reduced) || !is_dense(map_results(s->maps.at[i]), moving))
            return refuse(why, s->op, "operand %d is not written as a dense block", i);
    for (int i = 0; reduced && i < s->num_inits; i++)
        if (!combiner_of(s, i))
            return refuse(why, s->op, "its combiner is not add, mul, min, max, and, or or xor");
    return !reduced || !has_loop(reduced, tile.lane_loop) || can_reorder_reduction(context, s, why);
}

/* Loops of one point are no vector dims, but for the lane loop and for a contraction's last. */
static void choose_dims(Vectorizer *v, LoopSet unrolled)
{
    LoopSet sequential = sequential_loops(&v->s);
    int lane_loop = v->tile.lane_loop;
    v->kept = moving_loops(v->tile) | (lane_loop < 0 ? 0 : loop_bit(lane_loop) & ~sequential);
    for (int loop = v->s.num_loops - 1;
         loop >= 0 && !(v->kept & sequential) && v->s.num_inits == 1 && combiner_of(&v->s, 0);
         loop--) {
        int readers = 0;
        for (int i = 0; i < v->s.num_inputs; i++)
            readers += map_find_dim(v->s.maps.at[i], loop) >= 0;
        if (has_loop(sequential & ~unrolled, loop) && readers > 1)
            v->kept |= loop_bit(loop);
    }
    for (int loop = 0; loop < v->s.num_loops; loop++)
        if (has_loop(v->kept, loop) && loop != lane_loop)
            PUSH(v->order, loop);
    if (lane_loop >= 0)
        PUSH(v->order, lane_loop);
}

static bool fills_size(VectorTile tile, int loop, Expr *extent)
{
    if (!has_loop(tile.scalable, loop))
        return expr_is(extent, tile.sizes.at[loop]);
    int64_t multiple;
    return is_vscale_multiple(extent, &multiple) && multiple == tile.sizes.at[loop];
}

static void measure(Vectorizer *v, LoopSet unrolled)
{
    v->extents = loop_extents(&v->s);
    v->origin = ints_filled(v->s.num_loops, 0);
    v->tile.sizes = ints_copy(v->tile.sizes);
    v->tile.scalable &= ~unrolled;
    for (int loop = 0; loop < v->s.num_loops; loop++) {
        v->extents.at[loop] = index_simplify(v->extents.at[loop]);
        if (has_loop(unrolled, loop))
            v->tile.sizes.at[loop] = 1;
        else if (!fills_size(v->tile, loop, v->extents.at[loop]))
            v->masked |= loop_bit(loop);
    }
}

/* Masks switch off all that the tile does, with nothing left that could trap. */
static bool is_idle_under_masks(const Vectorizer *v)
{
    for (int i = 0; i < v->s.maps.count; i++)
        if (!map_is_projected_permutation(v->s.maps.at[i]))
            return false;
    FOR_OPS (op, v->s.body)
        if (!is_speculatable(op))
            return false;
    return !(v->masked & ~moving_loops(v->tile));
}

/* An scf.if for the tile to have any points, or NULL if it needs none. */
static Op *build_guard(Vectorizer *v)
{
    Expr *least = NULL;
    for (int loop = 0; loop < v->s.num_loops; loop++)
        if (has_loop(v->masked, loop) && !is_at_most(expr_constant(1), v->extents.at[loop]))
            least = least ? expr_min(least, v->extents.at[loop]) : v->extents.at[loop];
    if (!least || is_idle_under_masks(v))
        return NULL;
    Op *op = v->s.op;
    Value *has_points = build_index_comparison(v->at, CMPI_SGT, least, expr_constant(0));
    Op *guard = build_if(v->at, has_points, types_of(op_results(op)));
    build_yield(builder_at_end(guard->regions[1].first, op->location),
                operand_range(op, v->s.num_inputs, op->num_results));
    v->at = builder_at_end(op_body(guard), op->location);
    return guard;
}

/* Once the tile is known to have points, a loop of size 1 has just that one. */
static void unmask_single_points(Vectorizer *v)
{
    for (int loop = 0; loop < v->s.num_loops; loop++)
        if (has_loop(v->masked & ~moving_loops(v->tile), loop))
            v->extents.at[loop] = expr_constant(1);
    v->masked &= moving_loops(v->tile);
}

static Values write_inits(const Vectorizer *v)
{
    Values results = {0};
    for (int i = 0; i < v->s.num_inits; i++) {
        Value *written =
            write_init(v, i, varying_of(v, v->s.body->arguments.at[v->s.num_inputs + i]));
        if (written)
            PUSH(results, written);
        set_tag(v->at->before ? v->at->before->previous : v->at->block->last, tag_of(v->s.op));
    }
    return results;
}

void vectorize_tile(const Context *context, Op *op, VectorTile tile)
{
    Vectorizer v = {
        .context = context, .s = structured_of(op), .at = builder_before(op), .tile = tile};
    LoopSet unrolled = unrolled_loops(&v.s, tile.style);
    measure(&v, unrolled);
    Op *guard = build_guard(&v);
    unmask_single_points(&v);
    choose_dims(&v, unrolled);
    for (int i = unrolled ? v.s.num_inputs : 0; i < v.s.maps.count; i++)
        if (reads_operand(&v.s, i))
            set_varying(&v, v.s.body->arguments.at[i], read_varying(&v, i));
    if (unrolled)
        accumulate_taps(&v);
    else
        accumulate_tile(&v);
    Values results = write_inits(&v);
    if (guard)
        build_yield(v.at, results);
    replace_op(op, guard ? op_results(guard) : results);
}
