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

static void write_tiling(Text *yaml, const Op *op, int64_t position, int number, TilePlan plan)
{
    const char *match = formatted("op: %s, nth: %lld", op->name, (long long)position);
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

typedef struct {
    Op *op;
    int64_t position; /* among the ops of its name */
    TilePlan plan;
} Product;

static void write_product_tilings(const Context *context, Op *module, Text *yaml)
{
    VEC(Product) products = {0};
    Map seen = {0}, memo = {0};
    Ops ops = ops_within(module);
    bool has_tags = false;
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        if (!has_trait(op, STRUCTURED))
            continue;
        const char *name = intern_string(op->name);
        int64_t position = map_get_int(&seen, name);
        map_put_int(&seen, name, position + 1);
        has_tags |= op_attr(op, "ir.tag") != NULL;
        if (products.count <= MAX_SPELLED_OUT && is_sure_to_tile(context, op) &&
            is_tiled_by_plan(context->target, context->fp, op, &memo))
            PUSH(products, (Product){op, position, plan_tiles(context->target, context->fp, op)});
    }
    /* Last first: tiling an op makes copies of it, which would move the positions after it. */
    for (int i = products.count - 1; i >= 0 && products.count <= MAX_SPELLED_OUT && !has_tags; i--)
        write_tiling(yaml, products.at[i].op, products.at[i].position, i, products.at[i].plan);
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
           add_steps(&self, "- rewrite: {do: fold-transpose}\n", false) &&
           add_steps(&self, "- fuse: {}\n", false) &&
           (threads < 2 || add_threads(&self, threads)) && add_tiling(&self) &&
           add_steps(&self, "- pad: {}\n", false) &&
           add_steps(&self, "- vectorize: {}\n- lower-vector: {}\n", true);
}
