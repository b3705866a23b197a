/* The part of the plan that rewrites the whole graph, before any op is tiled. */
#include "schedule/plan/planner.h"

#include "analysis/convolution.h"
#include "target/cost.h"
#include "transform/common/constants.h"

/* Last first, so that positions stay. A convolution that the rewrite refuses simply stays direct.
 */
static bool add_winograd(Planner *self)
{
    const char *in_bands = formatted(
        "- fuse: {op: linalg.winograd_output_transform, nth: 0, sizes: [0, 0, 1], depth: 2%s}\n",
        self->threads < 2 ? "" : formatted(", procs: [%lld]", (long long)self->threads));
    Context context;
    if (!resolve_context(self->module, &context, self->error))
        return false;
    Candidates all = context.fp == FP_FAST ? structured_ops(self->module) : (Candidates){0};
    /* Later steps could not tell the transforms that were given from those made here. */
    bool is_first = !ops_of_kind(self->module, LINALG_WINOGRAD_OUTPUT).count;
    for (int i = all.count - 1; i >= 0; i--) {
        Op *op = all.at[i].op;
        Convolution conv;
        if (is_erased(op) || !match_convolution(op, &conv, &(Diagnostic){0}))
            continue;
        WinogradPlan plan =
            plan_winograd(context.target, op, stems_from_constant(operand(op, conv.filter)));
        if (!plan.m)
            continue;
        const char *step = formatted("- rewrite: {%s, do: winograd, m: %d, r: 3}\n",
                                     match_for(all.at[i]), (int)plan.m);
        if (!add_steps(self, step, true) || !is_first)
            continue;
        self->has_winograd = true;
        if (plan.in_bands && !add_steps(self, in_bands, true))
            return false;
    }
    return true;
}

/*
 * Loops for what follows to join. No fusion may come between them and the tiling of the products,
 * which it would draw in: that rules them out where threads share the work.
 */
static bool add_patches(Planner *self)
{
    return !self->has_winograd || self->threads > 1 ||
           add_steps(self, "- tile: {op: linalg.winograd_output_transform, sizes: [0, 0, 1, 1]}\n",
                     true);
}

/* A step that the schedule keeps if it changes something, or a function that chooses steps. */
typedef struct {
    const char *step;
    bool (*add)(Planner *self);
} GraphStep;

static const GraphStep graph_steps[] = {
    {.step = "rewrite: {do: to-tensors}"},
    {.step = "rewrite: {do: inline}"},
    {.step = "rewrite: {do: arith-to-generic}"},
    {.step = "rewrite: {do: decompose-interface}"},
    {.step = "rewrite: {do: erase-outputs}"},
    {.step = "fuse: {do: reshapes}"},
    {.step = "rewrite: {do: hoist-asserts}"},
    {.step = "rewrite: {do: fold-transpose}"},
    {.step = "fuse: {}"},
    {.step = "rewrite: {do: reuse-maximum}"},
    {.step = "rewrite: {do: hoist-broadcast}"},
    {.step = "rewrite: {do: fold-scale}"},
    {.step = "rewrite: {do: channels-last}"},
    {.add = add_winograd},
    {.step = "rewrite: {do: fold-constants}"},
    {.step = "fuse: {}"},
    {.step = "pack: {do: pairs}"},
    {.step = "rewrite: {do: merge-loops}"},
    {.add = add_patches},
};

bool add_graph_steps(Planner *self)
{
    for (size_t i = 0; i < sizeof graph_steps / sizeof *graph_steps; i++) {
        GraphStep next = graph_steps[i];
        if (next.add ? !next.add(self) : !add_steps(self, formatted("- %s\n", next.step), false))
            return false;
    }
    return true;
}
