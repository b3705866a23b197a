#include "transform/common/loop_choice.h"
#include "transform/hoist/hoist.h"

typedef struct {
    int64_t distance;
    bool non_temporal;
} HoistOptions;

static const Option options[] = {
    OPTION(HoistOptions, distance, INT, "prefetch this many trips ahead (default: by the stride)"),
    OPTION(HoistOptions, non_temporal, FLAG, "also mark streaming stores as non-temporal"),
    {0},
};

/* A matched op that is no loop stands for the loops round it. */
static Op *scope_of(Op *op)
{
    Op *scope = op;
    for (Op *outer = op; !op->num_regions && (outer = op_parent(outer));)
        scope = has_trait(outer, LOOP) ? outer : scope;
    return scope;
}

static bool hoist(const Context *context, Op *op, Hoisting what, Diagnostic *why)
{
    if (map_get(context->shared, op))
        return true;
    Op *scope = scope_of(op);
    Ops handled = ops_within(scope);
    if (!hoist_from_loops(scope, what, why))
        return op->kind == FUNC_FUNC && context->is_explicit;
    for (int i = 0; context->is_explicit && i < handled.count; i++)
        map_put(context->shared, handled.at[i], scope);
    return true;
}

static bool transfers(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return hoist(context, op, HOIST_MEMREFS, why);
}

static bool tensor_transfers(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return hoist(context, op, HOIST_TENSORS, why);
}

static bool broadcasts(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return hoist(context, op, HOIST_BROADCASTS, why);
}

static bool allocations(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return hoist_allocations(scope_of(op)) || (op->kind == FUNC_FUNC && context->is_explicit) ||
           refuse(why, op, "no scf.for here makes a buffer of one size that stays in its trip");
}

static bool prefetch(const Context *context, Op *loop, const void *given, Diagnostic *why)
{
    const HoistOptions *chosen = given;
    (void)context;
    bool has_prefetched = prefetch_reads(loop, chosen->distance, why);
    return (chosen->non_temporal && mark_streaming_stores(loop, why)) || has_prefetched;
}

static bool weights(const Context *context, Op *function, const void *given, Diagnostic *why)
{
    (void)given;
    return prefetch_weights(context, function, why);
}

static bool next_rows(const Context *context, Op *function, const void *given, Diagnostic *why)
{
    (void)given;
    return prefetch_rows(context, function, why);
}

static const Row rows[] = {
    {"transfers", .wants = wants_function, .apply = transfers},
    {"tensor-transfers", .wants = wants_function, .apply = tensor_transfers},
    {"prefetch", "distance non-temporal", .wants = wants_innermost_loop, .apply = prefetch},
    {"prefetch-weights", .wants = wants_function, .apply = weights},
    {"prefetch-rows", .wants = wants_function, .apply = next_rows},
    {"broadcasts", .wants = wants_function, .apply = broadcasts},
    {"allocations", .wants = wants_function, .apply = allocations},
    {0},
};

const Step hoist_step = {
    .name = "hoist",
    .summary = "move repeated reads and writes out of loops, or prefetch them",
    .options = options,
    .options_size = sizeof(HoistOptions),
    .rows = rows,
};
