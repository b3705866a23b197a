#include "dialect/linalg/structured.h"
#include "transform/step.h"

static bool wants_named(const Context *context, Op *op, const void *given)
{
    return wants_structured(context, op, given) && op->kind != LINALG_GENERIC;
}

static bool apply_generalize(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    (void)given;
    if (!expect_structured(op, why))
        return false;
    generalize(op);
    return true;
}

static const Row rows[] = {
    {"generalize", "", .wants = wants_named, .apply = apply_generalize},
    {0},
};

const Step rewrite_step = {
    .name = "rewrite",
    .summary = "replace ops by other ops or algorithms that compute the same",
    .rows = rows,
};
