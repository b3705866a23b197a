/*
 * The plan is the core filters with no options, after the rewrites that lay an op's loops open.
 * The cost model's tile sizes are spelled out for each product, so that they can be changed.
 */
#include "schedule/plan.h"

#include <string.h>

#include "support/intern.h"
#include "transform/common/legality.h"
#include "transform/tile/tile.h"
#include "transform/tile/tile_op.h"

/* Every step walks the whole module, so past this many products the bare filter tiles them. */
enum { MAX_SPELLED_OUT = 16 };

typedef struct {
    Op *op;
    int64_t position; /* among the ops of its name */
} Candidate;
typedef VEC(Candidate) Candidates;

static Candidates structured_ops(Op *module)
{
    Candidates all = {0};
    Map seen = {0};
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++) {
        if (!has_trait(ops.at[i], STRUCTURED))
            continue;
        const char *name = intern_string(ops.at[i]->name);
        PUSH(all, (Candidate){ops.at[i], map_get_int(&seen, name)});
        map_put_int(&seen, name, LAST(all).position + 1);
    }
    return all;
}

static const char *match_for(Candidate candidate)
{
    return formatted("op: %s, nth: %lld", candidate.op->name, (long long)candidate.position);
}

static void write_level(Text *yaml, const char *match, Level level, const char *tag)
{
    Ints peeled = {0};
    for (int loop = 0; loop < level.sizes.count; loop++)
        if (level.sizes.at[loop])
            PUSH(peeled, loop);
    text_printf(yaml, "- tile: {%s, sizes: [%s]", match, ints_text(level.sizes));
    if (!ints_equal(level.order, ints_iota(level.order.count)))
        text_printf(yaml, ", interchange: [%s]", ints_text(level.order));
    text_printf(yaml, ", peel: [%s], set-tag: %s}\n", ints_text(peeled), tag);
}

static void write_tiling(Text *yaml, const char *match, int number, TilePlan plan)
{
    for (int level = 0; level < plan.levels.count; level++) {
        const char *tag =
            formatted("%s%d", level + 1 < plan.levels.count ? "block" : "tile", number);
        write_level(yaml, match, plan.levels.at[level], tag);
        match = formatted("tag: [%s, %s.tail]", tag, tag);
    }
}

/* A step that names its op must not be refused, so only the plain cases are named. */
static bool is_sure_to_tile(const Context *context, Op *op)
{
    Structured s = structured_of(op);
    Diagnostic why;
    for (int i = 0; i < s.maps.count; i++)
        if (cutting_of(&s, i, ~(LoopSet)0, 0) != CUTS_ANYWHERE)
            return false;
    return s.num_inits == 1 && s.num_loops <= MAX_PEELED &&
           ints_find(static_values(loop_extents(&s)), 0) < 0 && has_independent_points(&s, &why) &&
           plan_vectors(context->target, context->fp, op).has_reuse &&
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

typedef struct {
    Op *module;
    Text *yaml;
    Schedule *schedule;
    Diagnostic *error;
    bool has_applied; /* the last steps changed something */
} Planner;

/* Steps that are not `always` wanted are left out of the schedule if they find nothing to do. */
static bool add_steps(Planner *self, const char *text, bool always)
{
    const Yaml *list = yaml_read(source_from_text("<plan>", text, strlen(text)), self->error);
    Schedule steps = {0};
    if (!list || (list->kind != YAML_NOTHING && !read_schedule(list, &steps, self->error)))
        return false;
    self->has_applied = false;
    for (int i = 0; i < steps.count; i++) {
        if (!run_step(&steps.at[i].call, self->module, self->error))
            return false;
        self->has_applied |= steps.at[i].call.has_applied;
    }
    if (always || self->has_applied) {
        text_add(self->yaml, text);
        PUSH_ALL(*self->schedule, steps);
    }
    return true;
}

/* Last first, as for products. A convolution that the rewrite refuses simply stays direct. */
static bool add_winograd(Planner *self)
{
    Context context;
    if (!resolve_context(self->module, &context, self->error))
        return false;
    Candidates all = context.fp == FP_FAST ? structured_ops(self->module) : (Candidates){0};
    bool may_band = !ops_of_kind(self->module, LINALG_WINOGRAD_OUTPUT).count;
    for (int i = all.count - 1; i >= 0; i--) {
        Op *op = all.at[i].op;
        WinogradPlan plan = is_erased(op) ? WINOGRAD_NEVER : plan_winograd(context.target, op);
        if (plan == WINOGRAD_NEVER)
            continue;
        const char *step =
            formatted("- rewrite: {%s, do: winograd, m: 4, r: 3}\n", match_for(all.at[i]));
        if (add_steps(self, step, true) && plan == WINOGRAD_IN_BANDS && may_band &&
            !add_steps(self,
                       "- fuse: {op: linalg.winograd_output_transform, nth: 0, sizes: [0, 0, 1]}\n",
                       true))
            return false;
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
    Planner self = {module, yaml, schedule, error, false};
    return add_steps(&self, "- rewrite: {do: decompose-interface}\n", false) &&
           add_steps(&self, "- rewrite: {do: fold-transpose}\n", false) && add_winograd(&self) &&
           add_steps(&self, "- fuse: {}\n", false) &&
           (threads < 2 || add_threads(&self, threads)) && add_tiling(&self) &&
           add_steps(&self, "- pad: {}\n", false) &&
           add_steps(&self, "- vectorize: {}\n- lower-vector: {}\n", true);
}
