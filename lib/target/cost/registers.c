/* Chooses the tile that fills the registers. */
#include <math.h>

#include "analysis/convolution.h"
#include "support/integer.h"
#include "target/cost/problem.h"

enum { ELEMENTWISE_UNROLL = 4 };

/* The innermost other parallel loop with more than one trip, or -1. */
static int next_parallel_loop(const Problem *p)
{
    for (int loop = p->s.num_loops - 1; loop >= 0; loop--)
        if (loop != p->plan.lane_loop && !has_loop(p->sequential, loop) && p->extents.at[loop] > 1)
            return loop;
    return -1;
}

/* Accumulators in rows and columns. A column is a vector along the lanes, or a vector of sums. */
typedef struct {
    const Problem *p;
    int row_loop, column_loop; /* the first may be -1 */
    int64_t height, width;     /* in rows and columns */
    int64_t column_size, steps;
} Grid;

static Grid grid_of(const Problem *p, int row_loop, int column_loop)
{
    int lane_loop = p->plan.lane_loop;
    Ints registers = ints_copy(p->extents);
    registers.at[lane_loop] = ceil_div(registers.at[lane_loop], p->plan.lanes);
    return (Grid){p,
                  row_loop,
                  column_loop,
                  row_loop < 0 ? 1 : registers.at[row_loop],
                  registers.at[column_loop],
                  column_loop == lane_loop ? p->plan.lanes : 1,
                  points_along(registers, p->sequential)};
}

/* Those of the inputs that change on each step of the reduction, or of those that stay. */
static int64_t input_registers(const Grid *grid, int64_t rows, int64_t columns, bool changing)
{
    int64_t count = 0;
    for (int i = 0; i < grid->p->s.num_inputs; i++) {
        LoopSet loops = loops_of_operand(&grid->p->s, i);
        if (((loops & grid->p->sequential) != 0) == changing)
            count += (grid->row_loop >= 0 && has_loop(loops, grid->row_loop) ? rows : 1) *
                     (has_loop(loops, grid->column_loop) ? columns : 1);
    }
    return count;
}

/* Three ops join two registers of a row, and two halve the one that is left. */
static double totalling_cycles(const Problem *p, int64_t columns)
{
    int64_t ops = 3 * columns;
    for (int64_t lanes = p->plan.lanes; lanes >= 2 * columns; lanes /= 2)
        ops += 2;
    return (double)ops / (double)p->target->fma_per_cycle;
}

static double tile_cycles(const Grid *grid, int64_t rows, int64_t columns)
{
    /* The small weights only break ties, toward fewer loads and fewer trips. */
    const double load_weight = 0.04, trip_cycles = 0.15, entry_cycles = 6;
    if (!rows || !columns)
        return 0;
    const Problem *p = grid->p;
    const Target *target = p->target;
    bool sums_lanes = grid->column_loop != p->plan.lane_loop;
    /* Rows of a ragged width start anywhere, and most of their loads straddle two cache lines. */
    bool is_ragged = p->extents.at[p->plan.lane_loop] % p->plan.lanes != 0;
    double accumulators = (double)(rows * columns),
           loads = (double)input_registers(grid, rows, columns, true) *
                   (sums_lanes && is_ragged ? 2 : 1);
    double step = fmax(accumulators / (double)target->fma_per_cycle,
                       fmax(loads / (double)target->loads_per_cycle, (double)target->fma_latency));
    /* A panel that is larger than L1 arrives at the pace of L2. */
    const double l2_bytes_per_cycle = 22;
    double panel_bytes = (double)(columns * target->vector_bits) / 8;
    if (p->plan.has_reuse && grid->height > rows &&
        panel_bytes * (double)grid->steps > (double)target->l1_bytes)
        step = fmax(step, panel_bytes / l2_bytes_per_cycle);
    /* Units that are only just kept busy stall whenever a load is late. */
    if (accumulators < 1.5 * (double)(target->fma_latency * target->fma_per_cycle))
        step *= 1.06;
    step += load_weight * (loads + (double)columns * (is_ragged ? 3 : 1)) + trip_cycles;
    if (!sums_lanes)
        return step * (double)grid->steps + accumulators + entry_cycles;
    /* Each run along the lanes ends in its totals, and a ragged one in a step that is not fused. */
    double ending = (double)rows * totalling_cycles(p, columns) + (is_ragged ? step : 0);
    int64_t runs = points_along(p->extents, p->sequential & ~loop_bit(p->plan.lane_loop));
    return step * (double)grid->steps + (double)runs * (ending + entry_cycles);
}

static bool is_dynamic(const Grid *grid, int loop)
{
    return loop >= 0 && has_loop(grid->p->dynamic, loop);
}

/* An extent that is not known may be a few times less than assumed, with any remainder. */
static double singles_left(int64_t size)
{
    enum { SMALLER_BY = 4 };
    return SMALLER_BY * (double)(size - 1) / 2;
}

static double strip_cycles(const Grid *grid, int64_t rows, int64_t columns)
{
    int64_t full_tiles = grid->height / rows;
    if (!is_dynamic(grid, grid->row_loop))
        return (double)full_tiles * tile_cycles(grid, rows, columns) +
               tile_cycles(grid, grid->height % rows, columns);
    double singles = fmin(singles_left(rows), (double)grid->height);
    return ((double)grid->height - singles) / (double)rows * tile_cycles(grid, rows, columns) +
           singles * tile_cycles(grid, (rows + 1) / 2, columns) / (double)max_int(rows / 2, 1);
}

/* One lane is left over. In a tile of its own it is summed along the other factor's rows. */
static bool ends_in_dot_products(const Grid *grid)
{
    const Problem *p = grid->p;
    if (!p->may_sum_in_lanes || !p->plan.has_reuse || p->dynamic ||
        grid->column_loop != p->plan.lane_loop || grid->steps < p->plan.lanes ||
        p->extents.at[grid->column_loop] % p->plan.lanes != 1)
        return false;
    for (int i = 0; i < p->s.num_inputs; i++) {
        int loop = contiguous_loop(p, i, true);
        if (has_loop(loops_of_operand(&p->s, i), grid->row_loop))
            return loop >= 0 && has_loop(p->sequential, loop) && p->extents.at[loop] == grid->steps;
    }
    return false;
}

/* Each tile gathers the column, a lane at a time. */
static double dot_strip_cycles(const Grid *grid, int64_t rows)
{
    double row = (double)ceil_div(grid->steps, grid->p->plan.lanes) + totalling_cycles(grid->p, 1);
    return (double)grid->height * row + (double)(ceil_div(grid->height, rows) * grid->steps);
}

static double grid_cycles(const Grid *grid, int64_t rows, int64_t columns)
{
    int64_t full_strips = grid->width / columns;
    if (grid->width % columns == 1 && ends_in_dot_products(grid))
        return (double)full_strips * strip_cycles(grid, rows, columns) +
               dot_strip_cycles(grid, rows);
    if (!is_dynamic(grid, grid->column_loop))
        return (double)full_strips * strip_cycles(grid, rows, columns) +
               strip_cycles(grid, rows, grid->width % columns);
    double singles = fmin(singles_left(columns), (double)grid->width);
    return ((double)grid->width - singles) / (double)columns * strip_cycles(grid, rows, columns) +
           singles * strip_cycles(grid, rows, 1);
}

/* A product that is not fused with its sum passes through a register of its own. */
static int64_t spare_registers(const Problem *p)
{
    return p->target->has_fma && is_float(LAST(p->s.body->arguments)->type) ? 1 : 2;
}

/* The lanes run across the output's rows. */
static bool is_turned(const Problem *p)
{
    int stored = contiguous_loop(p, p->s.num_inputs, true);
    return stored >= 0 && stored != p->plan.lane_loop &&
           !has_loop(p->sequential, p->plan.lane_loop);
}

/* Rows of unknown length each take an integer register; those of an image lie side by side. */
static int64_t most_rows_of(const Problem *p)
{
    enum { DYNAMIC_ROWS = 8, ROWS = 14, IMAGE_ROWS = 28 };
    if (p->dynamic & p->sequential)
        return DYNAMIC_ROWS;
    bool is_narrow = p->extents.at[p->plan.lane_loop] <= p->plan.lanes;
    return is_narrow && match_convolution(p->s.op, &(Convolution){0}, &(Diagnostic){0}) ? IMAGE_ROWS
                                                                                        : ROWS;
}

/* Tries every tile whose accumulators, one row of vectors and one broadcast fit the registers. */
static void fill_grid(Problem *p, Grid grid)
{
    enum { MAX_COLUMNS = 12 };
    int64_t most_rows = min_int(grid.height, most_rows_of(p)), most_sums = INT64_MAX;
    /* Without reuse every product needs a load, and a few long runs beat many short ones. */
    if (!p->plan.has_reuse) {
        most_sums = 2 * p->target->fma_latency * p->target->fma_per_cycle;
        most_rows = min_int(most_rows, max_int(most_sums / grid.width, 2));
    }
    /* What follows a turned tile needs a register for each of its lanes. */
    int64_t most_columns =
        is_turned(p) ? max_int(p->target->registers / p->plan.lanes, 1) : MAX_COLUMNS;
    p->cycles = INFINITY;
    for (int64_t columns = 1; columns <= min_int(grid.width, most_columns); columns++)
        for (int64_t rows = 1; rows <= most_rows && rows * columns <= most_sums; rows++) {
            int64_t needed = rows * columns * p->s.num_inits + (rows > 1 ? columns : 1) +
                             input_registers(&grid, rows, columns, false) + spare_registers(p);
            if (needed > p->target->registers && rows * columns > 1)
                break;
            double cycles = grid_cycles(&grid, rows, columns);
            if (cycles >= p->cycles)
                continue;
            p->cycles = cycles;
            p->plan.tile.sizes.at[grid.column_loop] = columns * grid.column_size;
            if (grid.row_loop >= 0)
                p->plan.tile.sizes.at[grid.row_loop] = rows;
        }
    LoopSet tiled = loop_bit(grid.column_loop) | (grid.row_loop < 0 ? 0 : loop_bit(grid.row_loop));
    p->cycles *= (double)points_along(p->extents, ~p->sequential & ~tiled);
}

static void plan_accumulators(Problem *p)
{
    int row_loop = sharing_loop(p, p->plan.lane_loop);
    p->plan.has_reuse = row_loop >= 0;
    fill_grid(p, grid_of(p, row_loop >= 0 ? row_loop : next_parallel_loop(p), p->plan.lane_loop));
}

/* The bytes of the inputs that follow a loop. */
static int64_t bytes_along(const Problem *p, int loop)
{
    int64_t bytes = 0;
    for (int i = 0; i < p->s.num_inputs; i++) {
        LoopSet loops = loops_of_operand(&p->s, i);
        if (has_loop(loops, loop))
            bytes += min_int(points_along(p->extents, loops), INT32_MAX) *
                     storage_bytes(p->s.body->arguments.at[i]->type);
    }
    return bytes;
}

/* A product as a grid of dot products. Its smaller factor stays in cache, so it needs no blocks. */
static bool plan_dot_products(Problem *p)
{
    int column_loop = next_parallel_loop(p);
    int row_loop = column_loop < 0 ? -1 : sharing_loop(p, column_loop);
    if (row_loop < 0 || p->s.num_inputs < 2 ||
        min_int(bytes_along(p, row_loop), bytes_along(p, column_loop)) > packing_budget(p->target))
        return false;
    p->plan.has_reuse = true;
    p->plan.tile.sizes.at[p->plan.lane_loop] = p->plan.lanes;
    fill_grid(p, grid_of(p, row_loop, column_loop));
    Ints order = p->plan.tile.order;
    int rows_at = ints_find(order, row_loop), columns_at = ints_find(order, column_loop);
    if (bytes_along(p, column_loop) > max_int(bytes_along(p, row_loop), p->target->l1_bytes)) {
        order.at[min_int(rows_at, columns_at)] = column_loop;
        order.at[max_int(rows_at, columns_at)] = row_loop;
    }
    return true;
}

/* The last two spatial loops of a window whose steps overlap, and that lanes do not run along. */
static Ints overlapping_sides(const Problem *p, const Convolution *conv)
{
    Ints sides = {0};
    bool has_taps = reads_operand(&p->s, conv->filter);
    for (int i = conv->slides.count - 1; i >= 0 && sides.count < 2; i--) {
        Slide slide = conv->slides.at[i];
        if (slide.spatial != p->plan.lane_loop && p->extents.at[slide.spatial] > 1 &&
            (has_taps || (slide.stride == 1 && p->extents.at[slide.window] > 1)))
            PUSH(sides, slide.spatial);
    }
    return sides;
}

/* A window over each lane alone, as in a depthwise convolution: a square of outputs shares reads.
 */
static bool plan_square(Problem *p)
{
    enum { MAX_UNROLLED_WINDOW = 9 };
    Convolution conv;
    if (sharing_loop(p, p->plan.lane_loop) >= 0 ||
        !match_convolution(p->s.op, &conv, &(Diagnostic){0}))
        return false;
    Ints sides = overlapping_sides(p, &conv);
    /* Of a larger window that is summed, one row at a time is unrolled. */
    const Op *combiner = combiner_of(&p->s, 0);
    bool sums = combiner && (combiner->kind == ARITH_ADDF || combiner->kind == ARITH_ADDI);
    if (sums && sides.count == 2 && points_along(p->extents, p->sequential) > MAX_UNROLLED_WINDOW)
        p->plan.rolled = conv.window & ~loop_bit(LAST(conv.slides).window);
    bool is_small =
        points_along(p->extents, p->sequential & ~p->plan.rolled) <= MAX_UNROLLED_WINDOW;
    p->plan.unrolls_window = is_small && (sides.count == 2 || reads_operand(&p->s, conv.filter));
    if (sides.count < 2)
        return false;
    p->plan.tile.sizes.at[sides.at[0]] = p->target->registers >= 32 ? 4 : 2;
    p->plan.tile.sizes.at[sides.at[1]] = 4;
    p->plan.tile.sizes.at[p->plan.lane_loop] = p->plan.lanes;
    return true;
}

static int64_t rows_of_sums(const Problem *p, int row_loop, int64_t chains)
{
    enum { LONG_ROW = 16 };
    int64_t height = p->extents.at[row_loop], length = points_along(p->extents, p->sequential);
    int64_t vectors = ceil_div(length, p->plan.lanes), rows = p->plan.lanes;
    /* Memory delivers one long stream faster than several. */
    if (vectors >= LONG_ROW && bytes_along(p, row_loop) > p->target->l2_bytes &&
        bytes_along(p, p->plan.lane_loop) - bytes_along(p, row_loop) <= p->target->l1_bytes / 2)
        return 1;
    /* Short rows spend their time on their totals, which come cheaper several at a time. */
    while (rows > 1 && 4 * rows * vectors > 3 * p->target->registers)
        rows /= 2;
    rows = max_int(rows, chains / 2);
    return 2 * height < 3 * max_int(rows, chains) ? height : max_int(rows, 1);
}

/* Enough independent sums to hide the adder's latency: several rows, or else several per row. */
static void plan_lane_sums(Problem *p)
{
    int64_t chains = p->target->fma_latency * p->target->fma_per_cycle, lanes = p->plan.lanes;
    int row_loop = next_parallel_loop(p);
    int64_t rows = row_loop < 0 ? 1 : rows_of_sums(p, row_loop, chains);
    if (row_loop >= 0)
        p->plan.tile.sizes.at[row_loop] = rows;
    int64_t vectors =
        min_int(ceil_div(chains, rows), p->extents.at[p->plan.lane_loop] / (4 * lanes));
    p->plan.tile.sizes.at[p->plan.lane_loop] = max_int(vectors, 1) * lanes;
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
            /* Narrower elements have no shuffles across a whole register. */
            plan->tile.sizes.at[loop] = plan->tile.sizes.at[plan->lane_loop] =
                min_int(plan->lanes, max_int(target_lanes(p->target, float_type(TYPE_F32)), 1));
            return;
        }
    }
}

void plan_register_tile(Problem *p)
{
    if (has_loop(p->sequential, p->plan.lane_loop)) {
        if (!plan_dot_products(p))
            plan_lane_sums(p);
    } else if (points_along(p->extents, p->sequential) <= 1) {
        plan_streaming(p);
    } else if (!plan_square(p)) {
        plan_accumulators(p);
    }
}
