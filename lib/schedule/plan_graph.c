/* The part of the plan that rewrites the whole graph, before any op is tiled. */
#include "schedule/planner.h"

#include "target/cost.h"

/* Last first, so that positions stay. A convolution that the rewrite refuses simply stays direct.
 */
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

/* A step that the schedule keeps if it changes something, or a function that chooses steps. */
typedef struct {
    const char *step;
    bool (*add)(Planner *self);
} GraphStep;

static const GraphStep graph_steps[] = {
    {.step = "rewrite: {do: to-tensors}"},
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
