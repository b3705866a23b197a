/* Chooses the loop that fills the lanes. */
#include <math.h>

#include "analysis/bounds.h"
#include "analysis/groups.h"
#include "dialect/arith/build.h"

#include "support/integer.h"
#include "target/cost/problem.h"

enum { UNKNOWN_SIZE = 1024, MIN_SUMMED_LANES = 5 };

int64_t assumed_size(Expr *size)
{
    int64_t bound;
    return upper_bound(size, &bound) ? min_int(max_int(bound, 1), INT32_MAX) : UNKNOWN_SIZE;
}

Ints assumed_extents(const Structured *s)
{
    Exprs extents = loop_extents(s);
    Ints sizes = {0};
    for (int loop = 0; loop < extents.count; loop++)
        PUSH(sizes, assumed_size(extents.at[loop]));
    return sizes;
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

int contiguous_loop(const Problem *p, int index, bool skips_unit_dims)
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

int sharing_loop(const Problem *p, int lane_loop)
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

/* Shuffles need static sizes and wide elements. */
static bool turns_cheaply(const Problem *p)
{
    return p->plan.lanes > 1 && p->plan.lanes <= target_lanes(p->target, float_type(TYPE_F32)) &&
           ints_find(static_values(loop_extents(&p->s)), DYNAMIC) < 0;
}

/* It is a tile, and no lone reduction of rows so long that totals come cheaper than a transpose. */
static bool is_worth_turning(const Problem *p)
{
    Op *op = p->s.op;
    if (!is_tile(op) || op->num_results != 1)
        return false;
    FOR_USES (use, result(op, 0))
        if (has_trait(use->user, STRUCTURED) &&
            structured_of(use->user).num_loops >= p->s.num_loops)
            return true;
    return 2 * points_along(p->extents, p->sequential) <= p->plan.lanes;
}

/* A block with a short row for each lane, of which some operand has one element each; else -1. */
static int loop_across_short_rows(const Problem *p)
{
    enum { SHORTEST = 2 };
    int rows = -1, columns = -1;
    for (int loop = 0; loop < p->s.num_loops; loop++) {
        int64_t extent = p->extents.at[loop];
        if (extent == p->plan.lanes && rows < 0 && columns < 0 && !has_loop(p->sequential, loop))
            rows = loop;
        else if (extent >= SHORTEST && extent < p->plan.lanes && columns < 0)
            columns = loop;
        else if (extent > 1)
            return -1;
    }
    for (int i = 0; i < p->s.maps.count && rows >= 0 && columns >= 0 && !is_product(&p->s); i++)
        if (has_loop(loops_of_operand(&p->s, i), rows) &&
            !has_loop(loops_of_operand(&p->s, i), columns))
            return rows;
    return -1;
}

/* The output's contiguous loop, unless the bulk of the data would then be read across its rows. */
static int usual_lane_loop(const Problem *p)
{
    int across = is_worth_turning(p) && turns_cheaply(p) ? loop_across_short_rows(p) : -1;
    if (across >= 0)
        return across;
    int output = p->s.num_inputs, input = largest_input(p);
    bool is_small =
        is_tile(p->s.op) && points_along(p->extents, ~p->sequential) <= p->target->registers;
    int stored = contiguous_loop(p, output, !is_small);
    int loaded = input < 0 ? -1 : contiguous_loop(p, input, true);
    bool can_sum = loaded >= 0 && has_loop(p->sequential, loaded) && p->plan.lanes > 1 &&
                   p->extents.at[loaded] >= min_int(p->plan.lanes, MIN_SUMMED_LANES) &&
                   p->may_sum_in_lanes;
    if (can_sum &&
        (stored < 0 || p->extents.at[stored] == 1 ||
         (has_loop(loops_of_operand(&p->s, input), stored) && sharing_loop(p, stored) < 0)))
        return loaded;
    for (int loop = p->s.num_loops - 1; stored < 0 && loop >= 0; loop--)
        if (!has_loop(p->sequential, loop))
            stored = loop;
    return stored;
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

static Problem planned_along(Problem p, int lane_loop)
{
    p.plan.lane_loop = lane_loop;
    p.plan.tile = (Level){ints_filled(p.s.num_loops, 1), ints_copy(p.plan.tile.order)};
    if (lane_loop >= 0)
        plan_register_tile(&p);
    return p;
}

/* What it takes to turn the operands that do not lie along the lanes, or infinity. */
static double turning_cycles(const Problem *p)
{
    const double input_cycles = 4, output_cycles = 8; /* per register */
    int lane_loop = p->plan.lane_loop;
    double cycles = 0;
    for (int i = 0; i < p->s.maps.count; i++) {
        LoopSet loops = loops_of_operand(&p->s, i);
        Value *value = operand(p->s.op, i);
        if (!has_loop(loops, lane_loop) || contiguous_loop(p, i, true) == lane_loop)
            continue;
        if (map_find_dim(p->s.maps.at[i], lane_loop) < 0 || !is_tensor(value->type))
            return INFINITY;
        double registers = (double)points_along(p->extents, loops) / (double)p->plan.lanes;
        cycles += registers * (i >= p->s.num_inputs ? output_cycles
                               : constant_of(value) ? 0
                                                    : input_cycles);
    }
    return cycles;
}

static bool may_fill_lanes(const Problem *p, int64_t loop)
{
    return loop >= 0 && loop < p->s.num_loops &&
           (!has_loop(p->sequential, loop) || p->may_sum_in_lanes);
}

/* A product may be narrow along the usual loop, or have operands that lie across it. */
static Problem cheapest(const Problem *blank, Problem usual)
{
    const double margin = 0.95;
    double best = margin * (usual.cycles + turning_cycles(&usual));
    Problem chosen = usual;
    for (int loop = 0; loop < blank->s.num_loops; loop++) {
        if (loop == usual.plan.lane_loop || !may_fill_lanes(blank, loop) ||
            blank->extents.at[loop] <
                (has_loop(blank->sequential, loop) ? blank->plan.lanes : blank->plan.lanes / 2 + 1))
            continue;
        Problem other = planned_along(*blank, loop);
        double cycles = other.plan.has_reuse ? other.cycles + turning_cycles(&other) : INFINITY;
        if (cycles >= best)
            continue;
        best = cycles;
        chosen = other;
        chosen.plan.is_unusual = true;
    }
    return chosen;
}

bool is_tile(const Op *op)
{
    int slices = 0;
    for (int i = 0; i < op->num_operands; i++)
        slices += defined_by(operand(op, i), TENSOR_EXTRACT_SLICE) ||
                  defined_by(operand(op, i), MEMREF_SUBVIEW);
    return enclosing(op, SCF_FOR) || (slices && !enclosing(op, SCF_FORALL));
}

VectorPlan plan_vectors(const Target *target, FpMode fp, Op *op)
{
    Problem p = {.target = target, .s = structured_of(op)};
    p.extents = assumed_extents(&p.s);
    p.sequential = sequential_loops(&p.s);
    Exprs extents = loop_extents(&p.s);
    for (int loop = 0; loop < extents.count; loop++)
        p.dynamic |= upper_bound(extents.at[loop], &(int64_t){0}) ? 0 : loop_bit(loop);
    p.may_sum_in_lanes = may_sum_in_lanes(&p, fp);
    p.plan.lanes = lanes_of(target, &p.s);
    p.plan.tile.order = p.s.num_inits ? tile_order(&p) : ints_iota(p.s.num_loops);
    /* Of a reduction that ignores its sum only the last step counts, which C compilers see. */
    if (!p.s.num_inits || (points_along(p.extents, p.sequential) > 1 && p.s.num_inits == 1 &&
                           !reads_operand(&p.s, p.s.num_inputs)))
        return planned_along(p, -1).plan;
    Attr *given = op_attr(op, LANE_DIM_ATTR);
    if (given && given->kind == ATTR_SCALAR && may_fill_lanes(&p, (int64_t)given->bits))
        return planned_along(p, (int)given->bits).plan;
    Problem usual = planned_along(p, usual_lane_loop(&p));
    /* A tile does not show how often a turned operand would be used. */
    bool may_choose =
        usual.plan.has_reuse && p.s.num_inits == 1 && !is_tile(op) && turns_cheaply(&p);
    return may_choose ? cheapest(&p, usual).plan : usual.plan;
}
