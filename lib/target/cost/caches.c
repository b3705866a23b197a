/*
 * Blocks an op for the caches. Of a product, the operand that is read as vectors is cut to stay in
 * L2, where it is swept by every row tile, whose own few rows stay in L1.
 */

#include "analysis/bounds.h"
#include "support/integer.h"
#include "target/cost.h"

int64_t even_block(int64_t extent, int64_t limit, int64_t unit)
{
    int64_t units = ceil_div(extent, unit), most = max_int(limit / unit, 1);
    for (int64_t size = min_int(most, units); 3 * size >= 2 * most; size--)
        if (extent % (size * unit) == 0)
            return size * unit;
    return ceil_div(units, ceil_div(units, most)) * unit;
}

static int vector_operand(const Structured *s, int lane_loop)
{
    for (int i = 0; i < s->num_inputs; i++)
        if (has_loop(loops_of_operand(s, i), lane_loop))
            return i;
    return -1;
}

/* Some input is broadcast from a new row on each step of the reduction, as a transposed one is. */
static bool broadcasts_across_rows(const Structured *s, int lane_loop)
{
    for (int i = 0; i < s->num_inputs; i++) {
        Ints loops = map_dims(s->maps.at[i]);
        if (loops.count > 1 && ints_find(loops, -1) < 0 && ints_find(loops, lane_loop) < 0 &&
            !is_reduction(s, (int)LAST(loops)) && (loops_of_operand(s, i) & s->reductions))
            return true;
    }
    return false;
}

/* Loops that the blocked operand follows go outside, so that one block serves all the others. */
static Ints block_order(const Level *tile, LoopSet blocked)
{
    Ints order = {0};
    for (int outside = 1; outside >= 0; outside--)
        for (int i = 0; i < tile->order.count; i++)
            if (has_loop(blocked, tile->order.at[i]) == outside)
                PUSH(order, tile->order.at[i]);
    return order;
}

/* A large matrix that is summed down its columns is read a row at a time, into sums in L1. */
static void plan_column_sums(const Target *target, const Structured *s, const VectorPlan *plan,
                             Level *blocks)
{
    Ints extents = assumed_extents(s);
    for (int i = 0; i < s->num_inputs; i++) {
        Ints loops = map_dims(s->maps.at[i]);
        if (loops.count < 2 || ints_find(loops, -1) >= 0 || LAST(loops) != plan->lane_loop)
            continue;
        int64_t rows = loops.at[loops.count - 2],
                element = storage_bytes(s->body->arguments.at[i]->type);
        int64_t width = extents.at[plan->lane_loop];
        if (sequential_loops(s) != loop_bit(rows) ||
            width <= plan->tile.sizes.at[plan->lane_loop] ||
            width * element > target->l1_bytes / 2 ||
            width * element * extents.at[rows] <= target->l2_bytes / 2)
            continue;
        for (int loop = 0; loop < s->num_loops; loop++)
            blocks->sizes.at[loop] = loop == plan->lane_loop ? 4 * plan->lanes : 1;
        blocks->order = block_order(&plan->tile, ~loop_bit(plan->lane_loop));
    }
}

/* A transpose reads a few lines of each row before it goes on, unless its stores would collide. */
static void plan_transposition(const Structured *s, const VectorPlan *plan, Level *blocks)
{
    enum { TILES = 4, CROWDED_ROW = 128 };
    Ints extents = assumed_extents(s);
    for (int loop = 0; loop < s->num_loops; loop++)
        if (loop != plan->lane_loop && plan->tile.sizes.at[loop] > 1 &&
            extents.at[plan->lane_loop] % CROWDED_ROW &&
            extents.at[plan->lane_loop] > CROWDED_ROW && extents.at[loop] > CROWDED_ROW) {
            for (int other = 0; other < s->num_loops; other++)
                blocks->sizes.at[other] = plan->tile.sizes.at[other] * (other == loop ? TILES : 1);
            blocks->order = plan->tile.order;
        }
}

/* The register tiles that a block must be wide before its reduction is cut. */
static int64_t least_tiles(const Structured *s, int lane_loop, int64_t outermost_extent)
{
    enum { SHORT_LOOP = 8 };
    /* No prefetcher follows such reads, so more tiles must share what they bring in. */
    if (broadcasts_across_rows(s, lane_loop))
        return 6;
    /* The few steps of a window cut into uneven blocks, so a narrower block is tried first. */
    return outermost_extent < SHORT_LOOP ? 1 : 2;
}

/* Cuts the outermost reduction if even a narrow block would not fit. Returns a block's depth. */
static int64_t plan_depth(const Structured *s, const VectorPlan *plan, LoopSet summed, int64_t room,
                          Level *blocks)
{
    Ints extents = assumed_extents(s);
    int64_t depth = min_int(points_along(extents, summed), INT32_MAX);
    int outermost = 0;
    while (outermost < s->num_loops && !(has_loop(summed, outermost) && extents.at[outermost] > 1))
        outermost++;
    if (outermost == s->num_loops || sequential_loops(s) % loop_bit(outermost))
        return depth;
    int64_t extent = extents.at[outermost], inner = depth / extent;
    int64_t width =
        min_int(least_tiles(s, plan->lane_loop, extent) * plan->tile.sizes.at[plan->lane_loop],
                round_up(extents.at[plan->lane_loop], plan->lanes));
    if (depth * width <= room)
        return depth;
    blocks->sizes.at[outermost] = even_block(extent, room / max_int(width * inner, 1), 1);
    return blocks->sizes.at[outermost] * inner;
}

static void plan_product(const Target *target, const Structured *s, const VectorPlan *plan,
                         int index, Level *blocks)
{
    Ints extents = assumed_extents(s);
    LoopSet followed = loops_of_operand(s, index), sequential = sequential_loops(s);
    int lane_loop = plan->lane_loop;
    for (int loop = 0; loop < s->num_loops; loop++)
        blocks->sizes.at[loop] =
            has_loop(followed & ~sequential, loop) && loop != lane_loop && extents.at[loop] > 1;
    int64_t room = packing_budget(target) / storage_bytes(element_of(operand(s->op, index)->type));
    int64_t depth = max_int(plan_depth(s, plan, followed & sequential, room, blocks), 1);
    int64_t width = extents.at[lane_loop], tile_width = plan->tile.sizes.at[lane_loop];
    /* If all the other factor stays in cache, one panel at a time leaves it the most room. */
    if (depth * width > room && s->num_inputs == 2 &&
        points_along(extents, loops_of_operand(s, !index)) <= room)
        blocks->sizes.at[lane_loop] = tile_width;
    else if (depth * width > room || !upper_bound(loop_extents(s).at[lane_loop], &(int64_t){0}))
        blocks->sizes.at[lane_loop] = even_block(width, room / depth, tile_width);
    blocks->order = block_order(&plan->tile, followed);
}

static Level plan_blocks(const Target *target, const Structured *s, const VectorPlan *plan)
{
    int index = vector_operand(s, plan->lane_loop);
    Level blocks = {ints_filled(s->num_loops, 0), ints_iota(s->num_loops)};
    if (!sequential_loops(s))
        plan_transposition(s, plan, &blocks);
    else if (!plan->has_reuse)
        plan_column_sums(target, s, plan, &blocks);
    else if (index >= 0 && !has_loop(sequential_loops(s), plan->lane_loop))
        plan_product(target, s, plan, index, &blocks);
    return blocks;
}

/* Leaves out sizes that would cut nothing, and the level itself if none is left. */
static void add_level(TilePlan *plan, Level level, Exprs extents)
{
    bool cuts = false;
    for (int loop = 0; loop < extents.count; loop++) {
        if (is_at_most(extents.at[loop], expr_constant(level.sizes.at[loop])))
            level.sizes.at[loop] = 0;
        if (level.sizes.at[loop])
            extents.at[loop] = expr_constant(level.sizes.at[loop]);
        cuts |= level.sizes.at[loop] != 0;
    }
    if (cuts)
        PUSH(plan->levels, level);
}

static bool fits_registers(const Target *target, const Structured *s, const VectorPlan *plan)
{
    Ints extents = assumed_extents(s);
    if (plan->lane_loop >= 0)
        extents.at[plan->lane_loop] = ceil_div(extents.at[plan->lane_loop], plan->lanes);
    return points_along(extents, ~sequential_loops(s)) <= target->registers;
}

TilePlan plan_tiles(const Target *target, FpMode fp, Op *op)
{
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s);
    VectorPlan vectors = plan_vectors(target, fp, op);
    TilePlan plan = {.lane_dim = -1};
    Level rows;
    if (plan_row_blocks(target, fp, op, &rows, &(Ops){0})) {
        PUSH(plan.levels, rows);
        return plan;
    }
    if (!vectors.has_reuse && enclosing(op, SCF_FOR) && fits_registers(target, &s, &vectors))
        return plan;
    if (vectors.lane_loop < 0 || (vectors.lanes == 1 && !vectors.has_reuse))
        return plan;
    plan.lane_dim = vectors.is_unusual ? vectors.lane_loop : -1;
    add_level(&plan, plan_blocks(target, &s, &vectors), extents);
    for (int loop = 0; loop < s.num_loops; loop++)
        if (has_loop(sequential_loops(&s), loop))
            vectors.tile.sizes.at[loop] = 0;
    add_level(&plan, vectors.tile, extents);
    return plan;
}
