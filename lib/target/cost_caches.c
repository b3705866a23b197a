/*
 * Blocks a product for the caches. The operand that is read as vectors is cut to stay in L2, where
 * it is packed once and then swept by every row tile, whose own few rows stay in L1.
 */
#include <math.h>

#include "analysis/bounds.h"
#include "support/integer.h"
#include "target/cost.h"

enum { SHORT_LOOP = 8 };

int64_t packing_budget(const Target *target)
{
    return target->l2_bytes / 2;
}

/* Its runs fall into so few sets of the L2 cache that they evict each other. */
static bool crowds_cache(const Target *target, Reuse block)
{
    /* Above the page, address bits are the system's choice and spread evenly. */
    enum { PAGE_BYTES = 4096 };
    int64_t period = PAGE_BYTES;
    while (block.stride_bytes % period)
        period /= 2;
    double share = (double)max_int(block.run_bytes, target->line_bytes) / (double)period;
    double lines = (double)block.bytes *
                   fmax(1, (double)target->line_bytes / (double)max_int(block.run_bytes, 1));
    return share < 1 && lines > share * (double)target->l2_bytes;
}

bool packing_pays(const Target *target, Reuse block)
{
    /* A copy costs about one pass, and rows that sit well in cache gain little from it. */
    enum { CROWDED_PASSES = 24, PASSES = 128 };
    return block.bytes > target->l1_bytes &&
           block.count >= (crowds_cache(target, block) ? CROWDED_PASSES : PASSES);
}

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
            width * element * extents.at[rows] <= target->l2_bytes)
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

static Level plan_blocks(const Target *target, const Structured *s, const VectorPlan *plan,
                         Exprs extents)
{
    int index = vector_operand(s, plan->lane_loop);
    Level blocks = {ints_filled(s->num_loops, 0), ints_iota(s->num_loops)};
    if (!sequential_loops(s))
        plan_transposition(s, plan, &blocks);
    else if (!plan->has_reuse)
        plan_column_sums(target, s, plan, &blocks);
    if (!plan->has_reuse || index < 0 || has_loop(sequential_loops(s), plan->lane_loop))
        return blocks;
    LoopSet followed = loops_of_operand(s, index), sequential = sequential_loops(s);
    int64_t room = packing_budget(target) / storage_bytes(element_of(operand(s->op, index)->type));
    int64_t tile_width = plan->tile.sizes.at[plan->lane_loop], depth = 1;
    int outermost = -1;
    for (int loop = s->num_loops - 1; loop >= 0; loop--) {
        int64_t extent = assumed_size(extents.at[loop]);
        if (has_loop(sequential & followed, loop) && extent > 1) {
            depth = min_int(depth * extent, INT32_MAX);
            outermost = loop;
        } else if (has_loop(followed & ~sequential, loop) && loop != plan->lane_loop &&
                   extent > 1) {
            blocks.sizes.at[loop] = 1;
        }
    }
    int64_t width = assumed_size(extents.at[plan->lane_loop]);
    /* The few steps of a window cut into uneven blocks, so a narrower block is tried first. */
    int64_t least_tiles =
        outermost >= 0 && assumed_size(extents.at[outermost]) < SHORT_LOOP ? 1 : 2;
    /* No prefetcher follows such reads, so more tiles must share what they bring in. */
    least_tiles = broadcasts_across_rows(s, plan->lane_loop) ? 6 : least_tiles;
    int64_t least_width = min_int(least_tiles * tile_width, round_up(width, plan->lanes));
    if (outermost >= 0 && depth * least_width > room && sequential % loop_bit(outermost) == 0) {
        int64_t extent = assumed_size(extents.at[outermost]), inner = depth / extent;
        blocks.sizes.at[outermost] = even_block(extent, room / max_int(least_width * inner, 1), 1);
        depth = blocks.sizes.at[outermost] * inner;
    }
    if (depth * width > room || !upper_bound(extents.at[plan->lane_loop], &(int64_t){0}))
        blocks.sizes.at[plan->lane_loop] = even_block(width, room / max_int(depth, 1), tile_width);
    /* If all the other factor stays in cache, one panel at a time leaves it the most room. */
    if (s->num_inputs == 2 && depth * width > room &&
        points_along(assumed_extents(s), loops_of_operand(s, !index)) <= room)
        blocks.sizes.at[plan->lane_loop] = tile_width;
    blocks.order = block_order(&plan->tile, followed);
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
    add_level(&plan, plan_blocks(target, &s, &vectors, extents), extents);
    for (int loop = 0; loop < s.num_loops; loop++)
        if (has_loop(sequential_loops(&s), loop))
            vectors.tile.sizes.at[loop] = 0;
    add_level(&plan, vectors.tile, extents);
    return plan;
}
