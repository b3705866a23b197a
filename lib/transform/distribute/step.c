#include "transform/distribute/distribute.h"
#include "transform/expand/lanes.h"

typedef struct {
    Ints multiplicity;
    int64_t warp_size;
} DistributeOptions;

static const Option options[] = {
    OPTION(DistributeOptions, multiplicity, INTS,
           "pieces along each leading dim (default: up to 32 along the first)"),
    OPTION(DistributeOptions, warp_size, INT, "the number of lanes", .fallback = "32"),
    {0},
};

static bool check(const void *given, Diagnostic *error)
{
    const DistributeOptions *chosen = given;
    return (chosen->warp_size && ints_find(chosen->multiplicity, 0) < 0) ||
           fail(error, NULL, "'multiplicity' and 'warp-size' must be at least 1");
}

/* The last op of a chain stands for all of it. */
static bool wants_chain_end(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    if (!is_pointwise(op))
        return false;
    FOR_USES (use, result(op, 0))
        if (!is_pointwise(use->user) || use->user->block != op->block)
            return true;
    return false;
}

static bool wants_warp(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return op->kind == GPU_WARP;
}

static bool expect_warp(const Op *op, Diagnostic *why)
{
    return op->kind == GPU_WARP ||
           refuse(why, op, "it is not a gpu.warp_execute_on_lane_0; make one with --do warp");
}

static bool pointwise(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    return distribute_pointwise(op, ((const DistributeOptions *)given)->multiplicity, false, why);
}

static bool to_loop(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    Ints counts = ((const DistributeOptions *)given)->multiplicity;
    return distribute_pointwise(op, counts.count ? counts : INTS(DEFAULT_LANES), true, why);
}

static bool warp(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    Op *function = op->kind == FUNC_FUNC ? op : enclosing(op, FUNC_FUNC);
    if (!function || !op_body(function))
        return refuse(why, op, "it is not in a function with a body; name one that is");
    return wrap_in_warp(function, ((const DistributeOptions *)given)->warp_size, why);
}

static bool hoist(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    return expect_warp(op, why) && hoist_uniform(op, why);
}

static bool writes(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    return expect_warp(op, why) && distribute_writes(op, why);
}

static bool propagate(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return expect_warp(op, why) && propagate_distribution(context, op, false, why);
}

static bool reduction(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return expect_warp(op, why) && propagate_distribution(context, op, true, why);
}

static bool to_if(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    return expect_warp(op, why) && expand_warp(op, why);
}

static const Row rows[] = {
    {"pointwise", "multiplicity", .wants = wants_chain_end, .apply = pointwise, .last_first = true},
    {"to-loop", "multiplicity", .wants = wants_chain_end, .apply = to_loop, .last_first = true},
    {"warp", "warp-size", .wants = wants_function, .apply = warp},
    {"hoist-uniform", "", .wants = wants_warp, .apply = hoist},
    {"write", "", .wants = wants_warp, .apply = writes},
    {"propagate", "", .wants = wants_warp, .apply = propagate, .last_first = true},
    {"reduction", "", .wants = wants_warp, .apply = reduction, .last_first = true},
    {"to-if", "", .wants = wants_warp, .apply = to_if},
    {0},
};

const Step distribute_step = {
    .name = "distribute",
    .summary = "deal vector work out to ids and lanes",
    .options = options,
    .options_size = sizeof(DistributeOptions),
    .rows = rows,
    .check = check,
};
