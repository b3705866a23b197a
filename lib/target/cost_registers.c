/* Chooses the loop that fills the lanes and the tile that fills the registers. */
#include <math.h>

#include "analysis/bounds.h"
#include "support/integer.h"
#include "target/cost.h"

enum { UNKNOWN_SIZE = 1024, ELEMENTWISE_UNROLL = 4, MIN_SUMMED_LANES = 5 };

typedef struct {
    const Target *target;
    Structured s;
    Ints extents;
    LoopSet sequential;
    VectorPlan plan;
} Problem;

int64_t assumed_size(Expr *size)
{
    int64_t bound;
    return upper_bound(size, &bound) ? min_int(max_int(bound, 1), INT32_MAX) : UNKNOWN_SIZE;
}

/* The widest type decides, so that every value of the body has the same number of lanes. */
static int64_t lanes_of(const Target *target, const Structured *s)
{
    int64_t lanes = INT64_MAX;
    for (int i = 0; i < s->maps.count; i++)
        if (i >= s->num_inputs || reads_operand(s, i))
            lanes = min_int(lanes, target_lanes(target, s->body->arguments.at[i]->type));
    FOR_OPS (op, s->body)
        if (op->num_results && result(op, 0)->type != integer_type(1))
            lanes = min_int(lanes, target_lanes(target, result(op, 0)->type));
    return lanes == INT64_MAX ? 1 : lanes;
}

/* The loop that steps through the operand's memory one element at a time, or -1. */
static int contiguous_loop(const Problem *p, int index, bool skips_unit_dims)
{
    AffineMap *map = p->s.maps.at[index];
    for (int dim = map->count - 1; dim >= 0; dim--) {
        Sum sum = sum_of(map->results[dim]);
        int found = -1;
        for (int i = 0; i < sum.terms.count; i++) {
            Term term = sum.terms.at[i];
            if (term.atom->kind == EXPR_DIM && term.factor == 1 &&
                (found < 0 || p->extents.at[term.atom->number] > p->extents.at[found]))
                found = (int)term.atom->number;
        }
        if (found >= 0 && (p->extents.at[found] > 1 || !skips_unit_dims))
            return found;
        if (!skips_unit_dims || operand(p->s.op, index)->type->shape[dim] != 1)
            return -1;
    }
    return -1;
}

static int largest_input(const Problem *p)
{
    int largest = -1;
    for (int i = 0; i < p->s.num_inputs; i++)
        if (largest < 0 || points_along(p->extents, loops_of_operand(&p->s, i)) >
                               points_along(p->extents, loops_of_operand(&p->s, largest)))
            largest = i;
    return largest;
}

static bool may_sum_in_lanes(const Problem *p, FpMode fp)
{
    for (int i = 0; i < p->s.num_inits; i++)
        if (!combiner_of(&p->s, i) ||
            (fp == FP_STRICT && is_float(result(combiner_of(&p->s, i), 0)->type)))
            return false;
    return true;
}

/* A parallel loop that the operands which move with the lanes do not follow, or -1. */
static int sharing_loop(const Problem *p, int lane_loop)
{
    LoopSet moving = 0;
    for (int i = 0; i < p->s.num_inputs; i++)
        if (has_loop(loops_of_operand(&p->s, i), lane_loop))
            moving |= loops_of_operand(&p->s, i);
    int found = -1;
    for (int loop = 0; loop < p->s.num_loops; loop++)
        if (!has_loop(moving | p->sequential, loop) && loop != lane_loop &&
            p->extents.at[loop] > 1 &&
            (found < 0 || p->extents.at[loop] >= min_int(p->extents.at[found], 4)))
            found = loop;
    return found;
}

/* The output's contiguous loop, unless the bulk of the data would then be read across its rows. */
static int choose_lane_loop(const Problem *p, FpMode fp)
{
    int output = p->s.num_inputs, input = largest_input(p);
    bool is_small = points_along(p->extents, ~p->sequential) <= p->target->registers;
    int stored = contiguous_loop(p, output, !is_small);
    int loaded = input < 0 ? -1 : contiguous_loop(p, input, true);
    bool can_sum = loaded >= 0 && has_loop(p->sequential, loaded) && p->plan.lanes > 1 &&
                   p->extents.at[loaded] >= min_int(p->plan.lanes, MIN_SUMMED_LANES) &&
                   may_sum_in_lanes(p, fp);
    if (can_sum &&
        (stored < 0 || p->extents.at[stored] == 1 ||
         (has_loop(loops_of_operand(&p->s, input), stored) && sharing_loop(p, stored) < 0)))
        return loaded;
    for (int loop = p->s.num_loops - 1; stored < 0 && loop >= 0; loop--)
        if (!has_loop(p->sequential, loop))
            stored = loop;
    return stored;
}

/* The innermost other parallel loop with more than one trip, or -1. */
static int next_parallel_loop(const Problem *p)
{
    for (int loop = p->s.num_loops - 1; loop >= 0; loop--)
        if (loop != p->plan.lane_loop && !has_loop(p->sequential, loop) && p->extents.at[loop] > 1)
            return loop;
    return -1;
}

/* The loads of one reduction step on `rows` by `vectors` accumulators. */
static int64_t loads_per_step(const Problem *p, int row_loop, int64_t rows, int64_t vectors)
{
    int64_t loads = 0;
    for (int i = 0; i < p->s.num_inputs; i++) {
        LoopSet loops = loops_of_operand(&p->s, i);
        loads += (row_loop >= 0 && has_loop(loops, row_loop) ? rows : 1) *
                 (has_loop(loops, p->plan.lane_loop) ? vectors : 1);
    }
    return loads;
}

static double tile_cycles(const Problem *p, int row_loop, int64_t rows, int64_t vectors)
{
    /* The small weights only break ties, toward fewer loads and fewer trips. */
    const double load_weight = 0.04, trip_cycles = 0.15, entry_cycles = 6;
    if (!rows || !vectors)
        return 0;
    const Target *target = p->target;
    double accumulators = (double)(rows * vectors),
           loads = (double)loads_per_step(p, row_loop, rows, vectors);
    double step = fmax(accumulators / (double)target->fma_per_cycle,
                       fmax(loads / (double)target->loads_per_cycle, (double)target->fma_latency));
    /* Units that are only just kept busy stall whenever a load is late. */
    if (accumulators < 1.5 * (double)(target->fma_latency * target->fma_per_cycle))
        step *= 1.06;
    /* Rows of a ragged width start anywhere, and most of their loads straddle two cache lines. */
    bool is_ragged = p->extents.at[p->plan.lane_loop] % p->plan.lanes != 0;
    step += load_weight * (loads + (double)vectors * (is_ragged ? 3 : 1)) + trip_cycles;
    return step * (double)points_along(p->extents, p->sequential) + accumulators + entry_cycles;
}

static double strip_cycles(const Problem *p, int row_loop, int64_t rows, int64_t vectors)
{
    int64_t height = row_loop < 0 ? 1 : p->extents.at[row_loop], full_tiles = height / rows;
    return (double)full_tiles * tile_cycles(p, row_loop, rows, vectors) +
           tile_cycles(p, row_loop, height % rows, vectors);
}

/* Tries every tile whose accumulators, one row of vectors and one broadcast fit the registers. */
static void plan_accumulators(Problem *p)
{
    enum { MAX_ROWS = 14, MAX_VECTORS = 12 };
    VectorPlan *plan = &p->plan;
    int row_loop = sharing_loop(p, plan->lane_loop);
    plan->has_reuse = row_loop >= 0;
    row_loop = plan->has_reuse ? row_loop : next_parallel_loop(p);
    int64_t height = row_loop < 0 ? 1 : p->extents.at[row_loop];
    int64_t width = ceil_div(p->extents.at[plan->lane_loop], plan->lanes);
    int64_t spare = 1 + !p->target->has_fma, most_rows = min_int(height, MAX_ROWS),
            most_sums = INT64_MAX;
    /* Without reuse every product needs a load, and a few long runs of memory beat many short ones.
     */
    if (!plan->has_reuse) {
        most_sums = 2 * p->target->fma_latency * p->target->fma_per_cycle;
        most_rows = min_int(most_rows, max_int(most_sums / width, 2));
    }
    double best = INFINITY;
    for (int64_t vectors = 1; vectors <= min_int(width, MAX_VECTORS); vectors++)
        for (int64_t rows = 1; rows <= most_rows && rows * vectors <= most_sums; rows++) {
            int64_t needed = rows * vectors * p->s.num_inits + (rows > 1 ? vectors : 1) + spare;
            int64_t full_strips = width / vectors;
            double cycles = (double)full_strips * strip_cycles(p, row_loop, rows, vectors) +
                            strip_cycles(p, row_loop, rows, width % vectors);
            if ((needed > p->target->registers && rows * vectors > 1) || cycles >= best)
                continue;
            best = cycles;
            plan->tile.sizes.at[plan->lane_loop] = vectors * plan->lanes;
            if (row_loop >= 0)
                plan->tile.sizes.at[row_loop] = rows;
        }
}

/* A window over each lane alone, as in a depthwise convolution: a square of outputs shares taps. */
static bool plan_square(Problem *p)
{
    LoopSet shared = 0;
    for (int i = 0; i < p->s.num_inputs; i++)
        if (reads_operand(&p->s, i))
            shared |= ~loops_of_operand(&p->s, i);
    Ints sides = {0};
    for (int loop = p->s.num_loops - 1; loop >= 0 && sides.count < 2; loop--)
        if (has_loop(shared & ~p->sequential, loop) && loop != p->plan.lane_loop &&
            p->extents.at[loop] > 1)
            PUSH(sides, loop);
    if (sides.count < 2 || sharing_loop(p, p->plan.lane_loop) >= 0)
        return false;
    int64_t width = ceil_div(p->extents.at[p->plan.lane_loop], p->plan.lanes);
    p->plan.tile.sizes.at[sides.at[0]] = p->plan.tile.sizes.at[sides.at[1]] = 2;
    p->plan.tile.sizes.at[p->plan.lane_loop] = min_int(width, width % 3 ? 2 : 3) * p->plan.lanes;
    return true;
}

/* Enough independent sums to hide the adder's latency: several rows, or else several per row. */
static void plan_lane_sums(Problem *p)
{
    int64_t chains = p->target->fma_latency * p->target->fma_per_cycle;
    int row_loop = next_parallel_loop(p);
    int64_t rows = row_loop < 0 ? 1 : min_int(p->extents.at[row_loop], max_int(chains / 2, 1));
    if (row_loop >= 0)
        p->plan.tile.sizes.at[row_loop] = rows;
    int64_t vectors =
        min_int(chains / rows, p->extents.at[p->plan.lane_loop] / (4 * p->plan.lanes));
    p->plan.tile.sizes.at[p->plan.lane_loop] = max_int(vectors, 1) * p->plan.lanes;
}

/* A few vectors along the lanes, or a square if some input has to be transposed. */
static void plan_streaming(Problem *p)
{
    VectorPlan *plan = &p->plan;
    plan->tile.sizes.at[plan->lane_loop] = ELEMENTWISE_UNROLL * plan->lanes;
    for (int i = 0; i < p->s.num_inputs; i++) {
        int loop = contiguous_loop(p, i, true);
        if (loop >= 0 && loop != plan->lane_loop &&
            has_loop(loops_of_operand(&p->s, i), plan->lane_loop)) {
            plan->tile.sizes.at[loop] = plan->tile.sizes.at[plan->lane_loop] = plan->lanes;
            return;
        }
    }
}

/* Parallel loops follow the output's layout, and reductions keep their order inside them. */
static Ints tile_order(const Problem *p)
{
    Ints order = {0}, stored = map_dims(p->s.maps.at[p->s.num_inputs]);
    for (int i = 0; i < stored.count; i++)
        if (stored.at[i] >= 0 && !has_loop(p->sequential, stored.at[i]) &&
            ints_find(order, stored.at[i]) < 0)
            PUSH(order, stored.at[i]);
    for (int sequential = 0; sequential < 2; sequential++)
        for (int loop = 0; loop < p->s.num_loops; loop++)
            if (has_loop(p->sequential, loop) == sequential && ints_find(order, loop) < 0)
                PUSH(order, loop);
    return order;
}

VectorPlan plan_vectors(const Target *target, FpMode fp, Op *op)
{
    Problem p = {.target = target, .s = structured_of(op)};
    Exprs extents = loop_extents(&p.s);
    for (int loop = 0; loop < extents.count; loop++)
        PUSH(p.extents, assumed_size(extents.at[loop]));
    p.sequential = sequential_loops(&p.s);
    p.plan.lanes = lanes_of(target, &p.s);
    p.plan.tile = (Level){ints_filled(p.s.num_loops, 1),
                          p.s.num_inits ? tile_order(&p) : ints_iota(p.s.num_loops)};
    p.plan.lane_loop = p.s.num_inits ? choose_lane_loop(&p, fp) : -1;
    if (p.plan.lane_loop < 0)
        return p.plan;
    if (has_loop(p.sequential, p.plan.lane_loop))
        plan_lane_sums(&p);
    else if (points_along(p.extents, p.sequential) <= 1)
        plan_streaming(&p);
    else if (!plan_square(&p))
        plan_accumulators(&p);
    return p.plan;
}
