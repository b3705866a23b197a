#include "transform/step.h"
#include "transform/lower_loops/lower_loops.h"
#include "transform/lower_loops/reshape_loops.h"

typedef struct {
    int loop_type;
    const char *callee;
} LowerLoopsOptions;

static const Option options[] = {
    OPTION(LowerLoopsOptions, loop_type, CHOICE, "what the parallel loops become",
           CHOICES("for", "parallel"), .fallback = "for"),
    OPTION(LowerLoopsOptions, callee, STRING, "outline: the name of the new function"),
    {0},
};

static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    LoopType type = (LoopType)((const LowerLoopsOptions *)given)->loop_type;
    Ops loops;
    if (lower_in_order(op, type, &loops, why))
        return true;
    if (context->is_explicit || !can_lower_to_loops(op))
        return false;
    note(op->location, "the loops of %s stay sequential: %s", op->name, why->message);
    return lower_in_order(op, LOOPS_FOR, &loops, why);
}

static bool wants_parallel_loop(const Context *context, Op *op, const void *given)
{
    (void)context;
    return op->kind == SCF_FORALL ||
           (op->kind == SCF_PARALLEL && ((const LowerLoopsOptions *)given)->loop_type == LOOPS_FOR);
}

static bool apply_forall(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    return ((const LowerLoopsOptions *)given)->loop_type == LOOPS_FOR
               ? lower_to_sequential(op, &(Ops){0}, why)
               : lower_to_parallel(op, &op, why);
}

static bool wants_outer_loop(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return has_trait(op, LOOP) && op_parent(op)->kind == FUNC_FUNC;
}

static bool apply_coalesce(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    return coalesce_loops(op, &op, why);
}

static bool apply_outline(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    Op *function, *call;
    return outline_op(op, ((const LowerLoopsOptions *)given)->callee, &function, &call, why);
}

static const Row rows[] = {
    {"linalg", "loop-type", .wants = wants_structured, .apply = apply},
    {"forall", "loop-type", .wants = wants_parallel_loop, .apply = apply_forall},
    {"coalesce", "", .wants = wants_outer_loop, .apply = apply_coalesce},
    {"outline", "callee!", .wants = wants_outer_loop, .apply = apply_outline},
    {0},
};

const Step lower_loops_step = {
    .name = "lower-loops",
    .summary = "turn structured ops on memrefs into loops of scalar loads and stores",
    .options = options,
    .options_size = sizeof(LowerLoopsOptions),
    .rows = rows,
};
