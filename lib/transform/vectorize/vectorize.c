/* Cuts an op into tiles that suit the registers, static but for a mask along the lanes. */
#include "transform/vectorize/vectorize.h"

#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "support/integer.h"
#include "target/cost.h"
#include "transform/common/size_checks.h"
#include "transform/tile/tile.h"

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

/* A tile that already fits the registers is kept, since someone chose it. */
static Ints choose_sizes(const Context *context, const Structured *s, const VectorPlan *plan,
                         Ints extents)
{
    int64_t registers = context->target->registers;
    LoopSet sequential = sequential_loops(s), outputs = ~sequential | loop_bit(plan->lane_loop);
    if (registers_for(plan, extents, outputs) <= registers) {
        bool is_small =
            registers_for(plan, extents, ~(LoopSet)0) <= UNROLLED_REGISTER_FILES * registers;
        if (is_small && can_vectorize_tile(context, s, extents, plan->lane_loop, &(Diagnostic){0}))
            return extents;
        Ints sizes = ints_copy(plan->tile.sizes);
        for (int loop = 0; loop < sizes.count; loop++)
            if (has_loop(outputs, loop))
                sizes.at[loop] = extents.at[loop];
        if (can_vectorize_tile(context, s, sizes, plan->lane_loop, &(Diagnostic){0}))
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

/* A remainder of unknown size goes one register at a time, masked, unless a lane could trap. */
static int64_t remainder_size(Op *op, const VectorPlan *plan, int loop)
{
    Structured s = structured_of(op);
    FOR_OPS (inner, s.body)
        if (!is_speculatable(inner))
            return 1;
    return loop == plan->lane_loop ? plan->lanes : 1;
}

static void vectorize_remainder(const Context *context, Op *op, const VectorPlan *plan)
{
    Ints sizes = static_values(simplified_extents(op));
    if (ints_find(sizes, DYNAMIC) < 0) {
        vectorize_tile(context, op, sizes, plan->lane_loop);
        return;
    }
    for (int loop = 0; loop < sizes.count; loop++)
        if (sizes.at[loop] == DYNAMIC)
            sizes.at[loop] = remainder_size(op, plan, loop);
    Ops tiles = cut(context, op, plan, sizes, 0);
    for (int i = 0; i < tiles.count; i++)
        vectorize_tile(context, tiles.at[i], sizes, plan->lane_loop);
}

bool vectorize_op(const Context *context, Op *op, Diagnostic *why)
{
    Structured s = structured_of(op);
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    Exprs extents = simplified_extents(op);
    Ints known = static_values(extents);
    if (ints_find(known, 0) >= 0)
        return refuse(why, op, "it has no iterations");
    if (plan.lane_loop < 0)
        return refuse(why, op, "it has no loop that can run along the lanes");
    Ints sizes = choose_sizes(context, &s, &plan, known);
    if (!can_vectorize_tile(context, &s, sizes, plan.lane_loop, why))
        return false;
    if (ints_equal(sizes, known)) {
        build_size_checks(op);
        vectorize_tile(context, op, sizes, plan.lane_loop);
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
            sizes.at[loop] = remainder_size(op, &plan, loop);
    Ops tiles = cut(context, op, &plan, sizes, ~(LoopSet)0);
    for (int i = 0; i < tiles.count; i++)
        vectorize_remainder(context, tiles.at[i], &plan);
    return tiles.count || refuse(why, op, "it cannot be tiled to fit the registers");
}
