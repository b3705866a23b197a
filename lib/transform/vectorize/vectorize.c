/* Cuts an op into tiles that suit the registers, static but for a mask along the lanes. */
#include "analysis/bounds.h"
#include "analysis/convolution.h"
#include "ir/capacity.h"
#include "support/integer.h"
#include "target/cost.h"
#include "transform/common/size_checks.h"
#include "transform/tile/tile.h"
#include "transform/vectorize/vectorizer.h"

/* A reduction is unrolled whole if that takes no more than this many register files of work. */
enum { UNROLLED_REGISTER_FILES = 4 };

static Exprs simplified_extents(Op *op)
{
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s);
    for (int loop = 0; loop < extents.count; loop++)
        extents.at[loop] = index_simplify(extents.at[loop]);
    return extents;
}

/* The registers that a static box of these loops takes. */
static int64_t registers_for(const VectorPlan *plan, Ints extents, LoopSet loops)
{
    Ints counts = {0};
    for (int loop = 0; loop < extents.count; loop++) {
        if (!has_loop(loops, loop))
            continue;
        if (extents.at[loop] == DYNAMIC)
            return INT64_MAX;
        PUSH(counts,
             loop == plan->lane_loop ? ceil_div(extents.at[loop], plan->lanes) : extents.at[loop]);
    }
    return ints_product(counts);
}

static VectorTile tile_of(const VectorPlan *plan, VectorStyle style, Ints sizes)
{
    return (VectorTile){sizes, .lane_loop = plan->lane_loop, .style = style};
}

static bool is_plain_tile(const Context *context, const Structured *s, VectorTile tile)
{
    return can_vectorize_tile(context, s, tile, &(Diagnostic){0}) && !needs_gather(s, tile);
}

/* A tile that already fits the registers is kept, since someone chose it. */
static Ints choose_sizes(const Context *context, const Structured *s, const VectorPlan *plan,
                         VectorStyle style, Ints extents)
{
    int64_t registers = context->target->registers;
    LoopSet sequential = sequential_loops(s), outputs = ~sequential | loop_bit(plan->lane_loop);
    if (registers_for(plan, extents, outputs) <= registers) {
        bool is_small =
            registers_for(plan, extents, ~(LoopSet)0) <= UNROLLED_REGISTER_FILES * registers;
        if (is_small && is_plain_tile(context, s, tile_of(plan, style, extents)))
            return extents;
        Ints sizes = ints_copy(plan->tile.sizes);
        for (int loop = 0; loop < sizes.count; loop++)
            if (has_loop(outputs, loop))
                sizes.at[loop] = extents.at[loop];
        if (is_plain_tile(context, s, tile_of(plan, style, sizes)))
            return sizes;
    }
    Ints sizes = ints_copy(plan->tile.sizes);
    for (int loop = 0; loop < sizes.count; loop++)
        if (extents.at[loop] != DYNAMIC)
            sizes.at[loop] = min_int(sizes.at[loop], extents.at[loop]);
    return sizes;
}

static Ops cut(const Context *context, Op *op, const VectorPlan *plan, Ints sizes, LoopSet peeled)
{
    Exprs extents = simplified_extents(op);
    Tiling tiling = {.sizes = constant_exprs(sizes), .order = plan->tile.order, .peeled = peeled};
    for (int loop = 0; loop < sizes.count; loop++)
        if (expr_is_constant(extents.at[loop]) && extents.at[loop]->number <= sizes.at[loop])
            tiling.sizes.at[loop] = expr_constant(0);
    Tiled tiled;
    Diagnostic why;
    if (tile_op(context, op, tiling, &tiled, &why))
        return tiled.tiles;
    note(why.location, "a tile of %s stays scalar: %s", op->name, why.message);
    return (Ops){0};
}

/* A remainder of unknown size goes one register at a time, masked. */
static int64_t remainder_size(const VectorPlan *plan, int loop)
{
    return loop == plan->lane_loop ? plan->lanes : 1;
}

static void vectorize_remainder(const Context *context, Op *op, const VectorPlan *plan,
                                VectorStyle style)
{
    Ints sizes = static_values(simplified_extents(op));
    if (ints_find(sizes, DYNAMIC) < 0) {
        vectorize_tile(context, op, tile_of(plan, style, sizes));
        return;
    }
    for (int loop = 0; loop < sizes.count; loop++)
        if (sizes.at[loop] == DYNAMIC)
            sizes.at[loop] = remainder_size(plan, loop);
    Ops tiles = cut(context, op, plan, sizes, 0);
    for (int i = 0; i < tiles.count; i++)
        vectorize_tile(context, tiles.at[i], tile_of(plan, style, sizes));
}

/* A product's remainder of unknown height takes enough rows at once to hide the latency. */
static void group_remaining_rows(const Context *context, const Structured *s,
                                 const VectorPlan *plan, Ints sizes)
{
    int64_t chains = context->target->fma_latency * context->target->fma_per_cycle;
    Exprs extents = simplified_extents(s->op);
    for (int loop = 0; loop < sizes.count && plan->has_reuse; loop++) {
        if (loop == plan->lane_loop || sizes.at[loop] > 1 || plan->tile.sizes.at[loop] == 1 ||
            expr_is_constant(extents.at[loop]))
            continue;
        int64_t rows = ceil_div(chains, registers_for(plan, sizes, ~sequential_loops(s)));
        sizes.at[loop] = max_int(min_int(rows, plan->tile.sizes.at[loop] / 2), 1);
    }
}

/* However few the channels are, since the width will join them. */
static void prefer_depth_lanes(Op *op, VectorPlan *plan)
{
    Convolution conv;
    if (!match_convolution(op, &conv, &(Diagnostic){0}))
        return;
    Ints dims = map_dims(conv.s.maps.at[conv.output]);
    if (LAST(dims) < 0 || !has_loop(conv.depth, LAST(dims)) || plan->lane_loop == LAST(dims))
        return;
    plan->lane_loop = (int)LAST(dims);
    plan->tile.sizes.at[plan->lane_loop] = plan->lanes;
}

static bool can_unroll_window(const Context *context, const Structured *s, const VectorPlan *plan,
                              VectorStyle style, Ints sizes)
{
    style.unrolls_window = true;
    return is_plain_tile(context, s, tile_of(plan, style, sizes));
}

bool vectorize_op(const Context *context, Op *op, VectorStyle style, Diagnostic *why)
{
    Structured s = structured_of(op);
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    Exprs extents = simplified_extents(op);
    Ints known = static_values(extents);
    if (ints_find(known, 0) >= 0)
        return refuse(why, op, "it has no iterations");
    if (style.flattens_depthwise)
        prefer_depth_lanes(op, &plan);
    if (!s.num_loops && context->is_explicit)
        return vectorize_masked(context, op, (Exprs){0}, 0, style, why);
    if (plan.lane_loop < 0)
        return refuse(why, op, "it has no loop that can run along the lanes");
    Ints sizes = choose_sizes(context, &s, &plan, style, known);
    LoopSet rolled = style.unrolls_window ? 0 : plan.rolled;
    style.unrolls_window |=
        plan.unrolls_window && can_unroll_window(context, &s, &plan, style, sizes);
    LoopSet unrolled = unrolled_loops(&s, style) & ~rolled;
    for (int loop = 0; loop < sizes.count; loop++)
        if (has_loop(unrolled, loop))
            sizes.at[loop] = known.at[loop];
    if (unrolled && ints_product(sizes) > MAX_UNROLLED_OPS)
        return refuse(why, op, "its window is too large to unroll; tile that first");
    if (!can_vectorize_tile(context, &s, tile_of(&plan, style, sizes), why))
        return false;
    if (ints_equal(sizes, known)) {
        build_size_checks(op);
        vectorize_tile(context, op, tile_of(&plan, style, sizes));
        return true;
    }
    if (plan.lanes == 1 && !plan.has_reuse && !context->is_explicit &&
        registers_for(&plan, known, ~sequential_loops(&s)) > context->target->registers)
        return refuse(why, op, "target %s has no vectors of all its element types",
                      context->target->name);

    /* An unknown extent within the tile size is a remainder already, and is not peeled again. */
    for (int loop = 0; loop < sizes.count; loop++)
        if (known.at[loop] == DYNAMIC &&
            is_at_most(extents.at[loop], expr_constant(sizes.at[loop])))
            sizes.at[loop] = remainder_size(&plan, loop);
    group_remaining_rows(context, &s, &plan, sizes);
    Ops tiles = cut(context, op, &plan, sizes, ~(LoopSet)0);
    for (int i = 0; i < tiles.count; i++)
        vectorize_remainder(context, tiles.at[i], &plan, style);
    return tiles.count || refuse(why, op, "it cannot be tiled to fit the registers");
}
