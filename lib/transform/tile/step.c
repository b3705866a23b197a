#include "analysis/groups.h"
#include "transform/common/sizes.h"
#include "transform/tile/tile.h"

typedef struct {
    Strings sizes;
    Ints interchange, peel;
    Strings loop_tags;
} TileOptions;

static const Option options[] = {
    OPTION(TileOptions, sizes, SIZES,
           "tile size per loop, outermost first; 0 leaves a loop alone (default: from the cost "
           "model)"),
    OPTION(TileOptions, interchange, ORDER, "order of the tile loops"),
    OPTION(TileOptions, peel, INTS,
           "loops whose remainder gets its own copy, so that full tiles are static"),
    OPTION(TileOptions, loop_tags, STRINGS, "tags for the loops made, outermost first"),
    {0},
};

static bool wants(const Context *context, Op *op, const void *given)
{
    const TileOptions *chosen = given;
    return has_trait(op, STRUCTURED) &&
           (chosen->sizes.count ||
            is_tiled_by_plan(context->target, context->fp, op, context->shared));
}

static void apply_options(const TileOptions *chosen, Tiling *tiling)
{
    if (chosen->interchange.count)
        tiling->order = complete_order(chosen->interchange, tiling->sizes.count);
    tiling->peeled |= listed_loops(chosen->peel, tiling->sizes.count);
    tiling->loop_tags = chosen->loop_tags;
}

/* Cache blocks first, if there are any, and then register tiles within each. */
static bool tile_as_planned(const Context *context, Op *op, const TileOptions *chosen,
                            Diagnostic *why)
{
    TilePlan plan = plan_tiles(context->target, context->fp, op);
    if (!plan.levels.count)
        return context->is_explicit || refuse(why, op, "the cost model finds no tiling that pays");
    Ops ops = {&op, 1, 0};
    for (int level = 0; level < plan.levels.count; level++) {
        Tiling tiling = planned_tiling(plan.levels.at[level]);
        if (level == plan.levels.count - 1)
            apply_options(chosen, &tiling);
        Ops tiles = {0};
        for (int i = 0; i < ops.count; i++) {
            Tiled tiled = {0};
            if (!tile_op(context, ops.at[i], tiling, &tiled, why) && !level)
                return false;
            PUSH_ALL(tiles, tiled.tiles);
        }
        ops = tiles;
    }
    return true;
}

static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const TileOptions *chosen = given;
    if (!expect_structured(op, why))
        return false;
    if (!chosen->sizes.count)
        return tile_as_planned(context, op, chosen, why);
    Tiling tiling = {0};
    if (!resolve_sizes(op, chosen->sizes, structured_of(op).num_loops, 0, &tiling.sizes, why))
        return false;
    apply_options(chosen, &tiling);
    return tile_op(context, op, tiling, &(Tiled){0}, why);
}

static const Row rows[] = {
    {"for", "sizes interchange peel loop-tags", .wants = wants, .apply = apply},
    {0},
};

const Step tile_step = {
    .name = "tile",
    .summary = "put loops round structured ops, which then work on slices",
    .options = options,
    .options_size = sizeof(TileOptions),
    .rows = rows,
};
