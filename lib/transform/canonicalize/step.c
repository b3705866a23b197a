#include "transform/canonicalize/simplify.h"
#include "transform/common/tags.h"
#include "transform/hoist/hoist.h"

typedef struct {
    bool licm, hoist_transfers, hoist_tensor_transfers;
    int branch;
} CanonicalizeOptions;

static const Option options[] = {
    OPTION(CanonicalizeOptions, licm, FLAG, "move invariant ops out of loops", .fallback = "true"),
    OPTION(CanonicalizeOptions, hoist_transfers, FLAG, "hoist transfers on memrefs",
           .fallback = "true"),
    OPTION(CanonicalizeOptions, hoist_tensor_transfers, FLAG,
           "hoist transfers and slices on tensors", .fallback = "true"),
    OPTION(CanonicalizeOptions, branch, CHOICE, "the branch that an scf.if is assumed to take",
           CHOICES("then", "else")),
    {0},
};

static bool enable(const Context *context, Op *function, const void *given, Diagnostic *why)
{
    const CanonicalizeOptions *chosen = given;
    (void)context;
    fold_function(function);
    if (chosen->licm)
        hoist_all_invariants(function);
    inline_single_trips(function);
    fold_function(function);
    if (chosen->hoist_transfers)
        hoist_from_loops(function, HOIST_MEMREFS, why);
    if (chosen->hoist_tensor_transfers)
        hoist_from_loops(function, HOIST_TENSORS, why);
    merge_equal_ops(function);
    fold_function(function);
    return true;
}

/* A row that cannot refuse. */
#define ALWAYS(NAME, ACTION)                                                                       \
    static bool NAME(const Context *context, Op *op, const void *given, Diagnostic *why)           \
    {                                                                                              \
        (void)context, (void)given, (void)why;                                                     \
        ACTION;                                                                                    \
        return true;                                                                               \
    }

ALWAYS(fold, fold_function(op))
ALWAYS(cse, merge_equal_ops(op))
ALWAYS(remove_tag, set_tag(op, NULL))

static bool wants_loop(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return has_trait(op, LOOP);
}

static bool licm(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    if (!has_trait(op, LOOP) && op->kind != FUNC_FUNC)
        return refuse(why, op, "expected a loop or a function, found %s", op->name);
    hoist_all_invariants(op);
    return true;
}

static bool single_iteration(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    return inline_single_trip(op, why);
}

static bool wants_tagged(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return tag_of(op) != NULL;
}

static bool wants_branch(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return op->kind == SCF_IF;
}

static bool assume(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    return assume_branch(op, ((const CanonicalizeOptions *)given)->branch, why);
}

static const Row rows[] = {
    {"enable", "licm hoist-transfers hoist-tensor-transfers", .apply = enable,
     .skips_cleanup = true},
    {"fold", .apply = fold, .skips_cleanup = true},
    {"cse", .apply = cse, .skips_cleanup = true},
    {"licm", .wants = wants_function, .apply = licm, .skips_cleanup = true},
    {"single-iteration", .wants = wants_loop, .apply = single_iteration, .skips_cleanup = true},
    {"remove-tags", .wants = wants_tagged, .apply = remove_tag, .skips_cleanup = true},
    {"assume", "branch!", .wants = wants_branch, .apply = assume},
    {0},
};

const Step canonicalize_step = {
    .name = "canonicalize",
    .summary = "fold, merge equal ops, and move invariant work out of loops",
    .options = options,
    .options_size = sizeof(CanonicalizeOptions),
    .rows = rows,
};
