#include "transform/common/loop_choice.h"
#include "transform/fuse/sibling.h"
#include "transform/unroll/unroll.h"

typedef struct {
    int64_t factor;
    bool full;
    Ints loops;
} UnrollOptions;

static const Option options[] = {
    OPTION(UnrollOptions, factor, INT, "copies of the body (default: a few, if it is small)"),
    OPTION(UnrollOptions, full, FLAG, "one copy per trip, and no loop"),
    OPTION(UnrollOptions, loops, INTS,
           "which of the loops round the op, 0 for the outermost (default: the innermost)"),
    {0},
};

static bool check(const void *given, Diagnostic *error)
{
    const UnrollOptions *chosen = given;
    return chosen->factor || fail(error, NULL, "'factor' must be at least 1");
}

static bool prepare(const Context *context, Ops *ops, const void *given, Diagnostic *why)
{
    const UnrollOptions *chosen = given;
    return choose_loops(context, (LoopChoice){.positions = chosen->loops}, ops, why);
}

static bool apply(const Context *context, Op *loop, const void *given, Diagnostic *why)
{
    (void)context;
    const UnrollOptions *chosen = given;
    int64_t factor = chosen->full ? UNROLL_FULLY : chosen->factor;
    if (factor == UNSET && (factor = modest_unroll_factor(loop)) == 1)
        return refuse(why, loop, "its body is large already; give a factor to unroll it anyway");
    return unroll_loop(loop, factor, &(Unrolled){0}, why);
}

static bool wants_loop_nest(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return op->kind == SCF_FOR && !enclosing(op, SCF_FOR) && ops_of_kind(op, SCF_FOR).count;
}

static bool apply_jam(const Context *context, Op *loop, const void *given, Diagnostic *why)
{
    (void)context;
    return unroll_and_jam(loop, ((const UnrollOptions *)given)->factor, why);
}

static const Row rows[] = {
    {"loop", "factor full loops", .wants = wants_innermost_loop, .prepare = prepare,
     .apply = apply},
    {"jam", "factor! loops", .wants = wants_loop_nest, .prepare = prepare, .apply = apply_jam},
    {0},
};

const Step unroll_step = {
    .name = "unroll",
    .summary = "repeat the bodies of loops",
    .options = options,
    .options_size = sizeof(UnrollOptions),
    .rows = rows,
    .check = check,
};
