#include "analysis/iteration.h"
#include "transform/common/sizes.h"
#include "transform/interchange/interchange.h"
#include "transform/lower_loops/loop_order.h"

typedef struct {
    Ints order;
} InterchangeOptions;

static const Option options[] = {
    OPTION(InterchangeOptions, order, ORDER,
           "the op's loops in their new order (default: the one that walks memory best)"),
    {0},
};

static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    Ints order = ((const InterchangeOptions *)given)->order;
    if (!order.count)
        order = choose_loop_order(&s, loop_extents(&s)).loops;
    else if (!context->is_explicit)
        order = complete_order(order, s.num_loops);
    return interchange_op(context, op, order, &op, why);
}

static const Row rows[] = {
    {"iterators", "order", .wants = wants_structured, .apply = apply},
    {0},
};

const Step interchange_step = {
    .name = "interchange",
    .summary = "reorder the loops of structured ops",
    .options = options,
    .options_size = sizeof(InterchangeOptions),
    .rows = rows,
};
