#include "transform/step.h"
#include "transform/lower_loops/lower_loops.h"

typedef struct {
    int loop_type;
} LowerLoopsOptions;

static const Option options[] = {
    OPTION(LowerLoopsOptions, loop_type, CHOICE, "what the parallel loops become",
           CHOICES("for", "parallel"), .fallback = "for"),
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

static const Row rows[] = {
    {"linalg", "loop-type", .wants = wants_structured, .apply = apply},
    {0},
};

const Step lower_loops_step = {
    .name = "lower-loops",
    .summary = "turn structured ops on memrefs into loops of scalar loads and stores",
    .options = options,
    .options_size = sizeof(LowerLoopsOptions),
    .rows = rows,
};
