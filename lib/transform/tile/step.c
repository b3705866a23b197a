/* The options and rows of ir-tile. */
#include <string.h>

#include "ir/syntax.h"
#include "transform/common/sizes.h"
#include "transform/tile/tile.h"
#include "transform/tile/tileable.h"

enum { MAX_THREADS = 1 << 20 };

typedef struct {
    Strings sizes;
    Ints interchange, peel, overlap, scalable;
    Strings loop_tags, distribute, procs, proc_ids, num_threads, mapping;
    int64_t dim, target_size, divisor, total_threads, bit_alignment, threads, lane_dim;
} TileOptions;

static const Option options[] = {
    OPTION(TileOptions, sizes, SIZES,
           "tile size per loop, outermost first; 0 leaves a loop alone (default: from the cost "
           "model)"),
    OPTION(TileOptions, interchange, ORDER, "order of the tile loops"),
    OPTION(TileOptions, peel, INTS,
           "loops whose remainder gets its own copy, so that full tiles are static"),
    OPTION(TileOptions, overlap, INTS, "loops whose last tile moves back until it is full"),
    OPTION(TileOptions, lane_dim, INT, "the loop that ir-vectorize is to run along the lanes"),
    OPTION(TileOptions, scalable, FLAGS, "per loop, whether its size is times vector.vscale"),
    OPTION(TileOptions, loop_tags, STRINGS, "tags for the loops made, outermost first"),
    OPTION(TileOptions, distribute, STRINGS,
           "per parallel tile loop, how workers share it: cyclic, ge, eq or none"),
    OPTION(TileOptions, procs, SIZES, "per parallel tile loop, the number of workers"),
    OPTION(TileOptions, proc_ids, SIZES,
           "per parallel tile loop, the one worker whose share to compute (default: all)"),
    OPTION(TileOptions, num_threads, SIZES, "threads per loop; 0 leaves a loop alone"),
    OPTION(TileOptions, threads, INT, "threads in all, along the loop that the cost model chooses"),
    OPTION(TileOptions, mapping, STRINGS, "an attribute per thread index, as in #gpu.thread<x>"),
    OPTION(TileOptions, dim, INT, "the loop to tile exactly"),
    OPTION(TileOptions, target_size, INT, "the largest tile that is wanted"),
    OPTION(TileOptions, divisor, INT, "of both tile sizes of multi-size", .fallback = "1"),
    OPTION(TileOptions, total_threads, INT, "the most threads to spread a copy over"),
    OPTION(TileOptions, bit_alignment, INT, "of the data that is copied"),
    {0},
};

static Distribution distribution_of(const TileOptions *chosen, ShareMethod method)
{
    return (Distribution){chosen->distribute, chosen->procs, chosen->proc_ids, method};
}

/* NULL if there are no items, or one is not a device mapping. */
static Attr *read_mapping(Strings texts)
{
    Attrs items = {0};
    for (int i = 0; i < texts.count; i++) {
        const Source *source = source_from_text("mapping", texts.at[i], strlen(texts.at[i]));
        PUSH(items, texts.at[i][0] == '#' ? read_attribute(source, &(Diagnostic){0}) : NULL);
        if (!LAST(items))
            return NULL;
    }
    return items.count ? array_attr(items) : NULL;
}

static bool check_range(const char *key, int64_t value, int most, Diagnostic *error)
{
    return value == UNSET || (value >= 1 && value <= most) ||
           fail(error, NULL, "'%s' takes a number from 1 to %d", key, most);
}

static bool check(const void *given, Diagnostic *error)
{
    const TileOptions *chosen = given;
    bool is_distributed = chosen->distribute.count || chosen->procs.count;
    if (!chosen->sizes.count && (is_distributed || chosen->overlap.count || chosen->scalable.count))
        return fail(error, NULL, "'overlap', 'scalable', 'distribute' and 'procs' need 'sizes'");
    if (chosen->mapping.count && !read_mapping(chosen->mapping))
        return fail(error, NULL, "'mapping' takes attributes such as #gpu.thread<x>");
    return check_distribution(distribution_of(chosen, SHARE_NONE), error) &&
           check_range("target-size", chosen->target_size, INT32_MAX, error) &&
           check_range("divisor", chosen->divisor, INT32_MAX, error) &&
           check_range("threads", chosen->threads, MAX_THREADS, error) &&
           check_range("total-threads", chosen->total_threads, MAX_THREADS, error) &&
           check_range("bit-alignment", chosen->bit_alignment, INT32_MAX, error);
}

static bool wants_tileable(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return is_tileable(op);
}

static bool wants_for(const Context *context, Op *op, const void *given)
{
    const TileOptions *chosen = given;
    return chosen->sizes.count
               ? wants_tileable(context, op, given)
               : has_trait(op, STRUCTURED) &&
                     is_tiled_by_plan(context->target, context->fp, op, context->shared);
}

static bool wants_pad(const Context *context, Op *op, const void *given)
{
    return wants_tileable(context, op, given) && op->kind == TENSOR_PAD;
}

static bool wants_copy(const Context *context, Op *op, const void *given)
{
    return wants_tileable(context, op, given) && is_copy_or_pad(op);
}

static void apply_options(const TileOptions *chosen, Tiling *tiling)
{
    int count = tiling->sizes.count;
    if (chosen->interchange.count)
        tiling->order = complete_order(chosen->interchange, count);
    tiling->peeled |= listed_loops(chosen->peel, count);
    tiling->overlapped = listed_loops(chosen->overlap, count);
    for (int loop = 0; loop < count && loop < chosen->scalable.count; loop++)
        tiling->scalable |= chosen->scalable.at[loop] ? loop_bit(loop) : 0;
    tiling->mapping = read_mapping(chosen->mapping);
    tiling->loop_tags = chosen->loop_tags;
}

static bool chosen_tiling(Op *op, const TileOptions *chosen, Tiling *tiling, Diagnostic *why)
{
    *tiling = (Tiling){0};
    if (!expect_tileable(op, why) ||
        !resolve_sizes(op, chosen->sizes, tileable_of(op).extents.count, 0, &tiling->sizes, why))
        return false;
    apply_options(chosen, tiling);
    return true;
}

static void set_lane_dim(Ops tiles, int64_t loop)
{
    for (int i = 0; i < tiles.count && loop >= 0; i++)
        if (has_trait(tiles.at[i], STRUCTURED) && loop < structured_of(tiles.at[i]).num_loops)
            set_attr(tiles.at[i], LANE_DIM_ATTR, i64_attr(loop));
}

/* Cache blocks first, if there are any, and then register tiles within each. */
static bool tile_as_planned(const Context *context, Op *op, const TileOptions *chosen,
                            Diagnostic *why)
{
    set_lane_dim((Ops){&op, 1, 0}, chosen->lane_dim);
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
    set_lane_dim(ops, plan.lane_dim);
    return true;
}

static bool tile_for_workers(const Context *context, Op *op, const TileOptions *chosen,
                             ShareMethod method, Diagnostic *why)
{
    Tiling tiling;
    if (!chosen_tiling(op, chosen, &tiling, why) ||
        !distribute_tiling(op, distribution_of(chosen, method), &tiling, why))
        return false;
    for (int loop = 0; loop < tiling.shares.count; loop++)
        if (has_loop(tiling.peeled, loop) && tiling.shares.at[loop].method != SHARE_NONE)
            return refuse(why, op, "cannot peel loop %d, which workers share", loop);
    Tiled tiled;
    if (!tile_op(context, op, tiling, &tiled, why))
        return false;
    set_lane_dim(tiled.tiles, chosen->lane_dim);
    return true;
}

static bool apply_for(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const TileOptions *chosen = given;
    if (chosen->sizes.count)
        return tile_for_workers(context, op, chosen, SHARE_NONE, why);
    return expect_structured(op, why) && tile_as_planned(context, op, chosen, why);
}

static bool apply_cyclic(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    return tile_for_workers(context, op, given, SHARE_CYCLIC, why);
}

static bool apply_ge(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    return tile_for_workers(context, op, given, SHARE_GE, why);
}

static bool apply_eq(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    return tile_for_workers(context, op, given, SHARE_EQ, why);
}

static bool apply_parallel(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    Tiling tiling;
    if (!chosen_tiling(op, given, &tiling, why))
        return false;
    tiling.is_parallel = true;
    return tile_op(context, op, tiling, &(Tiled){0}, why);
}

static bool threaded_tiling(Op *op, const TileOptions *chosen, Tiling *tiling, Diagnostic *why)
{
    Exprs threads = {0};
    if (!chosen_tiling(op, chosen, tiling, why) ||
        (chosen->num_threads.count &&
         !resolve_sizes(op, chosen->num_threads, tiling->sizes.count, 0, &threads, why)))
        return false;
    share_among_threads(op, threads, tiling);
    return true;
}

static bool apply_forall(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    Tiling tiling;
    return threaded_tiling(op, given, &tiling, why) &&
           tile_op(context, op, tiling, &(Tiled){0}, why);
}

static bool wants_unshared(const Context *context, Op *op, const void *given)
{
    return wants_for(context, op, given) && !enclosing(op, SCF_FORALL) &&
           !enclosing(op, SCF_PARALLEL);
}

static bool apply_threads(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const TileOptions *chosen = given;
    if (!expect_structured(op, why))
        return false;
    Ints counts = plan_threads(context->target, context->fp, op, chosen->threads);
    if (!counts.count)
        return refuse(why, op, "it has too little parallel work to pay for threads");
    Tiling tiling = {.sizes = constant_exprs(ints_filled(counts.count, 0)),
                     .loop_tags = chosen->loop_tags};
    share_among_threads(op, constant_exprs(counts), &tiling);
    return tile_op(context, op, tiling, &(Tiled){0}, why);
}

static bool apply_reduction_for(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    Tiling tiling;
    return chosen_tiling(op, given, &tiling, why) &&
           tile_reduction(context, op, tiling, &(Tiled){0}, why);
}

static bool apply_reduction_forall(const Context *context, Op *op, const void *given,
                                   Diagnostic *why)
{
    Tiling tiling;
    return threaded_tiling(op, given, &tiling, why) &&
           tile_reduction(context, op, tiling, &(Tiled){0}, why);
}

static bool apply_scalarize(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const TileOptions *chosen = given;
    return scalarize(context, op, chosen->loop_tags, &(Tiled){0}, why);
}

static ExactTiling exact_tiling(const TileOptions *chosen)
{
    return (ExactTiling){chosen->dim, chosen->target_size, chosen->divisor, chosen->loop_tags};
}

static bool apply_multi_size(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    return tile_multi_size(context, op, exact_tiling(given), &(Tiled){0}, why);
}

static bool apply_continuous(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    return tile_continuous(context, op, exact_tiling(given), &(Tiled){0}, why);
}

static bool apply_map_copy(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const TileOptions *chosen = given;
    Tiling tiling;
    if (!copy_tiling(op, chosen->total_threads, chosen->bit_alignment, &tiling, why))
        return false;
    tiling.loop_tags = chosen->loop_tags;
    return tile_op(context, op, tiling, &(Tiled){0}, why);
}

#define ANY_NEST "interchange peel scalable loop-tags"
#define FOR_NEST ANY_NEST " overlap lane-dim distribute procs proc-ids"

static const Row rows[] = {
    {"for", "sizes " FOR_NEST, .wants = wants_for, .apply = apply_for},
    {"overlap", "sizes! overlap! " FOR_NEST, .wants = wants_for, .apply = apply_for},
    {"interchange", "sizes " FOR_NEST, .wants = wants_for, .apply = apply_for},
    {"scalable", "sizes! " FOR_NEST, .wants = wants_for, .apply = apply_for},
    {"parallel", "sizes! " ANY_NEST, .wants = wants_tileable, .apply = apply_parallel},
    {"forall", "sizes| num-threads| mapping scalable loop-tags", .wants = wants_tileable,
     .apply = apply_forall},
    {"threads", "threads! loop-tags", .wants = wants_unshared, .apply = apply_threads},
    {"pad", "sizes! " FOR_NEST, .wants = wants_pad, .apply = apply_for},
    {"scalarize", "loop-tags", .wants = wants_tileable, .apply = apply_scalarize},
    {"reduction-for", "sizes! interchange scalable loop-tags", .wants = wants_structured,
     .apply = apply_reduction_for},
    {"reduction-forall", "num-threads! sizes mapping loop-tags", .wants = wants_structured,
     .apply = apply_reduction_forall},
    {"multi-size", "dim! target-size! divisor loop-tags", .wants = wants_tileable,
     .apply = apply_multi_size},
    {"continuous", "dim! target-size! loop-tags", .wants = wants_tileable,
     .apply = apply_continuous},
    {"cyclic", "sizes! " FOR_NEST, .wants = wants_tileable, .apply = apply_cyclic},
    {"cyclic-ge", "sizes! " FOR_NEST, .wants = wants_tileable, .apply = apply_ge},
    {"cyclic-eq", "sizes! " FOR_NEST, .wants = wants_tileable, .apply = apply_eq},
    {"map-copy", "total-threads! bit-alignment! loop-tags", .wants = wants_copy,
     .apply = apply_map_copy},
    {0},
};

const Step tile_step = {
    .name = "tile",
    .summary = "put loops round structured ops, which then work on slices",
    .options = options,
    .options_size = sizeof(TileOptions),
    .rows = rows,
    .check = check,
};
