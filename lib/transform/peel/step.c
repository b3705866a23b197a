#include "transform/common/loop_choice.h"
#include "transform/peel/peel.h"

typedef struct {
    Ints loops;
    bool skip_partial, front;
} PeelOptions;

static const Option options[] = {
    OPTION(PeelOptions, loops, INTS,
           "which of the loops round the op, 0 for the outermost (default: all)"),
    OPTION(PeelOptions, skip_partial, FLAG, "leave the loops inside a remainder alone"),
    OPTION(PeelOptions, front, FLAG, "peel the first trip instead of a partial last one"),
    {0},
};

/* A loop that is peeled before those in it gives its remainder copies that nothing visits. */
static bool prepare(const Context *context, Ops *ops, const void *given, Diagnostic *why)
{
    const PeelOptions *chosen = given;
    LoopChoice choice = {chosen->loops, .takes_all = true, .outer_first = chosen->skip_partial};
    return choose_loops(context, choice, ops, why);
}

static bool apply(const Context *context, Op *loop, const void *given, Diagnostic *why)
{
    (void)context;
    const PeelOptions *chosen = given;
    Op *peeled;
    return peel_if_useful(loop, chosen->front ? PEEL_FIRST : PEEL_REMAINDER, &peeled, why);
}

static const Row rows[] = {
    {"loops", "loops skip-partial front", .wants = wants_innermost_loop, .prepare = prepare,
     .apply = apply},
    {0},
};

const Step peel_step = {
    .name = "peel",
    .summary = "cut loops into full steps and a remainder",
    .options = options,
    .options_size = sizeof(PeelOptions),
    .rows = rows,
};
