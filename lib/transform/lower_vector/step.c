#include "transform/lower_vector/lower_vector.h"

static bool apply(const Context *context, Op *function, const void *unused, Diagnostic *why)
{
    (void)unused;
    (void)why;
    lower_vectors(context, function);
    return true;
}

static const Row rows[] = {
    {"all", .apply = apply},
    {0},
};

const Step lower_vector_step = {
    .name = "lower-vector",
    .summary = "keep accumulators in registers, and cut vectors to the register width",
    .rows = rows,
};
