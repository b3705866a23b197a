/*
 * The plan is the core filters with no options, between the rewrites of graph.c and prefetching.
 * The cost model's tile sizes are spelled out for each product, so that they can be changed.
 */
#include "schedule/plan.h"

#include "ir/rewriter.h"
#include "schedule/plan/planner.h"
#include "support/integer.h"
#include "transform/common/elements.h"
#include "transform/common/legality.h"
#include "transform/tile/tile.h"
#include "transform/tile/tile_op.h"

/* Every step walks the whole module, so past this many products the bare filter tiles them. */
enum { MAX_SPELLED_OUT = 16 };

void write_level(Text *yaml, const char *match, Level level, int lane_dim, const char *tag)
{
    Ints peeled = {0};
    for (int loop = 0; loop < level.sizes.count; loop++)
        if (level.sizes.at[loop])
            PUSH(peeled, loop);
    text_printf(yaml, "- tile: {%s, sizes: [%s]", match, ints_text(level.sizes));
    if (!ints_equal(level.order, ints_iota(level.order.count)))
        text_printf(yaml, ", interchange: [%s]", ints_text(level.order));
    if (lane_dim >= 0)
        text_printf(yaml, ", lane-dim: %d", lane_dim);
    text_printf(yaml, ", peel: [%s], set-tag: %s}\n", ints_text(peeled), tag);
}

static void write_tiling(Text *yaml, const char *match, int number, TilePlan plan)
{
    for (int level = 0; level < plan.levels.count; level++) {
        const char *tag =
            formatted("%s%d", level + 1 < plan.levels.count ? "block" : "tile", number);
        write_level(yaml, match, plan.levels.at[level], level ? -1 : plan.lane_dim, tag);
        match = formatted("tag: [%s, %s.tail]", tag, tag);
    }
}

/* A step that names its op must not be refused, so only the plain cases are named. */
static bool cuts_anywhere(Op *op)
{
    Structured s = structured_of(op);
    for (int i = 0; i < s.maps.count; i++)
        if (cutting_of(&s, i, ~(LoopSet)0, 0) != CUTS_ANYWHERE)
            return false;
    return s.num_inits == 1 && s.num_loops <= MAX_PEELED &&
           ints_find(static_values(loop_extents(&s)), 0) < 0 &&
           has_independent_points(&s, &(Diagnostic){0});
}

static bool is_sure_to_tile(const Context *context, Op *op)
{
    return cuts_anywhere(op) && plan_vectors(context->target, context->fp, op).has_reuse &&
           !plan_row_blocks(context->target, context->fp, op, &(Level){0}, &(Ops){0});
}

static void write_product_tilings(const Context *context, Op *module, Text *yaml)
{
    Candidates all = structured_ops(module), products = {0};
    Map memo = {0};
    for (int i = 0; i < all.count; i++) {
        Op *op = all.at[i].op;
        if (op_attr(op, "ir.tag") || products.count > MAX_SPELLED_OUT)
            return;
        if (is_sure_to_tile(context, op) &&
            is_tiled_by_plan(context->target, context->fp, op, &memo))
            PUSH(products, all.at[i]);
    }
    /* Last first: tiling an op makes copies of it, which would move the positions after it. */
    for (int i = products.count - 1; i >= 0; i--)
        write_tiling(yaml, match_for(products.at[i]), i,
                     plan_tiles(context->target, context->fp, products.at[i].op));
}

/* Last first, as for products. */
static bool add_bands(Planner *self)
{
    Context context;
    if (!resolve_context(self->module, &context, self->error))
        return false;
    Candidates all = structured_ops(self->module);
    for (int i = all.count - 1, done = 0; i >= 0 && done < MAX_SPELLED_OUT; i--) {
        Op *op = all.at[i].op;
        Ints sizes;
        if (is_erased(op) || !plan_bands(context.target, context.fp, op, &sizes) ||
            !cuts_anywhere(op))
            continue;
        done++;
        if (!add_steps(
                self,
                formatted("- fuse: {%s, sizes: [%s]}\n", match_for(all.at[i]), ints_text(sizes)),
                true))
            return false;
        all = structured_ops(self->module);
        i = (int)min_int(i, all.count);
    }
    return true;
}

static bool add_threads(Planner *self, int64_t threads)
{
    return add_steps(self, formatted("- tile: {threads: %lld}\n", (long long)threads), false) &&
           (!self->has_applied || add_steps(self, "- fuse: {}\n", true));
}

/* The second round gives register tiles to the products that the first put into blocks of rows. */
static bool add_tiling(Planner *self)
{
    Context context;
    Text products = {0};
    if (!resolve_context(self->module, &context, self->error))
        return false;
    write_product_tilings(&context, self->module, &products);
    return add_steps(self, text_finish(&products), true) &&
           add_steps(self, "- tile: {}\n", false) && add_steps(self, "- fuse: {}\n", true) &&
           add_steps(self, "- tile: {}\n", false) &&
           (!self->has_applied || add_steps(self, "- fuse: {}\n", true));
}

bool plan_and_run(Op *module, int64_t threads, Text *yaml, Schedule *schedule, Diagnostic *error)
{
    Planner self = {
        .module = module, .yaml = yaml, .schedule = schedule, .error = error, .threads = threads};
    /* Other modules may hold the constants that exist now, but none that the steps make. */
    keep_adopted_elements();
    return add_graph_steps(&self) &&
           (threads < 2 ? add_bands(&self) : add_threads(&self, threads)) && add_tiling(&self) &&
           add_steps(&self, "- bufferize: {do: eliminate-empty}\n", false) &&
           add_steps(&self, "- pad: {}\n", false) &&
           (!self.has_applied || add_steps(&self, "- rewrite: {do: merge-loops}\n", false)) &&
           add_steps(&self, "- vectorize: {}\n- lower-vector: {}\n", true) &&
           add_steps(&self, "- hoist: {do: prefetch-weights}\n", false) &&
           add_steps(&self, "- hoist: {do: prefetch-rows}\n", false);
}
