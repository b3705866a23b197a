/*
 * The plan is replayed step by step. Before a step that tiles or vectorizes, each op that it would
 * cut and that has another choice is tiled by name, so the step finds that work done.
 */
#include "schedule/tune/variant.h"

#include <string.h>

#include "analysis/bounds.h"
#include "run/functions.h"
#include "schedule/plan/planner.h"
#include "support/display.h"
#include "support/intern.h"
#include "transform/common/tags.h"

static bool is_step(const ScheduledStep *step, const char *name)
{
    return !strcmp(step->call.step->name, name);
}

static bool is_bare(const ScheduledStep *step, const char *name)
{
    return is_step(step, name) && !step->options->items.count;
}

/* The first level of a tiling that the planner spelled out. */
static bool starts_tiling(const ScheduledStep *step)
{
    return is_step(step, "tile") && yaml_get(step->options, "sizes") && step->call.match->nth.count;
}

static int end_of_tiling(Schedule plan, int start)
{
    int end = start + 1;
    while (end < plan.count && is_step(&plan.at[end], "tile") && plan.at[end].call.match->tag.count)
        end++;
    return end;
}

/* Such as a pass of a softmax, to which only ir-vectorize gives register tiles. */
static bool exceeds_registers(const Context *context, Op *op)
{
    Structured s = structured_of(op);
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    return points_along(assumed_extents(&s), ~sequential_loops(&s)) >
           plan.lanes * context->target->registers;
}

static bool is_cut_by(const ScheduledStep *step, const Context *context, Candidate candidate,
                      Map *memo)
{
    const Match *match = step->call.match;
    if (starts_tiling(step))
        return match->op.count && !strcmp(match->op.at[0], candidate.op->name) &&
               match->nth.at[0] == candidate.position;
    if (tag_of(candidate.op))
        return false;
    return is_step(step, "tile")
               ? is_tiled_by_plan(context->target, context->fp, candidate.op, memo)
               : exceeds_registers(context, candidate.op);
}

/* Last first: tiling an op makes copies of it, which would move the positions after it. */
static Candidates ops_cut_by(const Space *space, int index, const Context *context, Op *module)
{
    const ScheduledStep *step = &space->plan.at[index];
    if (!starts_tiling(step) && !is_bare(step, "tile") && !is_bare(step, "vectorize"))
        return (Candidates){0};
    Candidates all = structured_ops(module), cut = {0};
    Map memo = {0};
    for (int i = all.count - 1; i >= 0; i--) {
        const Op *function = enclosing(all.at[i].op, FUNC_FUNC);
        if (function && (!space->function || symbol_name(function) == space->function) &&
            structured_of(all.at[i].op).num_loops && is_cut_by(step, context, all.at[i], &memo))
            PUSH(cut, all.at[i]);
    }
    return cut;
}

/* Ops that come from one place in the source, as the passes of a softmax do, differ in these. */
static const void *key_of(Op *op, int step)
{
    Structured s = structured_of(op);
    Ints parts = INTS(step, (intptr_t)op->location, (int64_t)s.reductions, s.body->first->kind);
    for (int i = 0; i < s.maps.count; i++)
        PUSH(parts, (intptr_t)s.maps.at[i]);
    return intern(parts.at, (size_t)parts.count * sizeof *parts.at);
}

static int find_site(const Space *space, const void *key)
{
    for (int i = 0; i < space->sites.count; i++)
        if (space->sites.at[i].key == key)
            return i;
    return -1;
}

static double weight_of(const Structured *s)
{
    double points = (double)ints_product(assumed_extents(s));
    for (const Op *loop = enclosing(s->op, SCF_FOR); loop; loop = enclosing(loop, SCF_FOR))
        points *= (double)assumed_size(trip_count(loop));
    return points;
}

static Site describe_site(const Context *context, Op *op, int step)
{
    Structured s = structured_of(op);
    Site site = {.step = step,
                 .key = key_of(op, step),
                 .extents = assumed_extents(&s),
                 .sequential = sequential_loops(&s),
                 .vectors = plan_vectors(context->target, context->fp, op),
                 .weight = weight_of(&s)};
    site.is_row_block = plan_row_blocks(context->target, context->fp, op, &(Level){0}, &(Ops){0});
    TilePlan planned = plan_tiles(context->target, context->fp, op);
    site.tiles.lane_dim = planned.lane_dim;
    while (!site.is_row_block && site.tiles.levels.count + planned.levels.count < 2)
        PUSH(site.tiles.levels, (Level){ints_filled(s.num_loops, 0), site.vectors.tile.order});
    PUSH_ALL(site.tiles.levels, planned.levels);
    for (int i = 0; !site.is_row_block && i < s.num_inputs && i < 64; i++)
        if (is_tensor(operand(op, i)->type) && loops_of_operand(&s, i) != loop_bit(s.num_loops) - 1)
            PUSH(site.packable, i);
    return site;
}

/* Of the copies of an op, the one with the most work speaks for all. */
static void add_site(Space *space, Site site)
{
    int known = find_site(space, site.key);
    if (known < 0)
        PUSH(space->sites, site);
    else if (site.weight > space->sites.at[known].weight)
        space->sites.at[known] = site;
}

bool survey_space(Space *space, Op *function, int64_t threads, Diagnostic *error)
{
    Op *module = clone_module(outermost(function));
    Context context;
    Text yaml = {0};
    *space = (Space){.function = public_functions(module).count > 1 ? symbol_name(function) : NULL};
    bool is_planned = resolve_context(module, &context, error) &&
                      plan_and_run(clone_module(module), threads, &yaml, &space->plan, error);
    space->yaml = text_finish(&yaml);
    space->target = context.target;
    for (int step = 0; is_planned && step < space->plan.count; step++) {
        Candidates ops = ops_cut_by(space, step, &context, module);
        for (int i = 0; i < ops.count; i++)
            add_site(space, describe_site(&context, ops.at[i].op, step));
        if (is_bare(&space->plan.at[step], "vectorize"))
            break;
        is_planned = run_scheduled_step(space->plan, step, module, error);
    }
    return is_planned;
}

typedef struct {
    const Space *space;
    const Variant *variant;
    Planner planner;
    Context context;
    int tilings;   /* so far, which numbers their tags */
    Strings packs; /* steps that wait until fusion is over */
} Replay;

static bool cuts(Level level)
{
    return !ints_equal(level.sizes, ints_filled(level.sizes.count, 0));
}

static Ints packed_inputs(const Choice *choice)
{
    Ints inputs = {0};
    for (int i = 0; i < 64; i++)
        if (choice->packed >> i & 1)
            PUSH(inputs, i);
    return inputs;
}

/* `tag` is what later steps of the plan know the tiles by, or NULL. */
static bool add_choice(Replay *self, Candidate candidate, const Choice *choice, const char *tag)
{
    Text steps = {0};
    const char *match = match_for(candidate);
    int number = self->tilings++, last = choice->tiles.levels.count - 1;
    tag = tag ? tag : formatted("tuned%d", number);
    for (int i = 0; i <= last; i++) {
        if (i < last && !cuts(choice->tiles.levels.at[i]))
            continue;
        const char *own = i < last ? formatted("%s_block%d", tag, i) : tag;
        write_level(&steps, match, choice->tiles.levels.at[i],
                    steps.length ? -1 : choice->tiles.lane_dim, own);
        match = formatted("tag: [%s, %s.tail]", own, own);
    }
    if (choice->packed)
        PUSH(self->packs,
             formatted("- pad: {%s, pack: [%s]}\n", match, ints_text(packed_inputs(choice))));
    return add_steps(&self->planner, text_finish(&steps), true);
}

static bool add_planned(Replay *self, const ScheduledStep *step)
{
    Text text = {0};
    text_printf(&text, "- %s: ", step->call.step->name);
    yaml_write(&text, step->options);
    text_char(&text, '\n');
    return add_steps(&self->planner, text_finish(&text), true);
}

/* Other blocks may make the model pack where the plan had no step for it. */
static bool add_packing(Replay *self)
{
    for (int i = 0; i < self->packs.count; i++)
        if (!add_steps(&self->planner, self->packs.at[i], true))
            return false;
    self->packs.count = 0;
    return self->variant->skips_packing || add_steps(&self->planner, "- pad: {}\n", false);
}

/* Moves `index` past the steps that it has dealt with. */
static bool replay_step(Replay *self, int *index, bool *has_packed)
{
    Schedule plan = self->space->plan;
    const ScheduledStep *step = &plan.at[*index];
    Candidates ops = ops_cut_by(self->space, *index, &self->context, self->planner.module);
    int start = (*index)++;
    for (int i = 0; i < ops.count; i++) {
        int site = find_site(self->space, key_of(ops.at[i].op, start));
        if (site < 0 || !self->variant->choices.at[site].is_changed)
            continue;
        const Choice *choice = &self->variant->choices.at[site];
        if (starts_tiling(step)) {
            *index = end_of_tiling(plan, start);
            return add_choice(self, ops.at[i], choice, plan.at[*index - 1].call.match->set_tag);
        }
        if (!add_choice(self, ops.at[i], choice, NULL))
            return false;
    }
    if (is_bare(step, "pad") ||
        (is_step(step, "vectorize") && (!*has_packed || self->packs.count))) {
        *has_packed = true;
        if (!add_packing(self))
            return false;
    }
    return is_bare(step, "pad") || add_planned(self, step);
}

static bool add_loop_step(Replay *self, const char *start, int64_t number)
{
    const char *function = self->space->function;
    return !number ||
           add_steps(&self->planner,
                     formatted("%s: %d%s}\n", start, (int)number,
                               function ? formatted(", func: %s", json_string(function)) : ""),
                     false);
}

bool run_variant(const Space *space, const Variant *variant, Op *module, Text *yaml,
                 Diagnostic *error)
{
    Replay self = {
        space, variant,
        .planner = {.module = module, .yaml = yaml, .schedule = NEW(Schedule), .error = error}};
    bool has_run = resolve_context(module, &self.context, error), has_packed = false;
    for (int index = 0; has_run && index < space->plan.count;)
        has_run = replay_step(&self, &index, &has_packed);
    return has_run && add_loop_step(&self, "- hoist: {do: prefetch, distance", variant->prefetch) &&
           add_loop_step(&self, "- unroll: {factor", variant->unroll);
}
