#include "transform/lower_vector/lower_vector.h"

static const Option options[] = {{0}};

static bool apply(const Context *context, Op *function, const void *unused, Diagnostic *why)
{
    (void)unused;
    (void)why;
    lower_vectors(context, function);
    return true;
}

const Step lower_vector_step = {
    .name = "lower-vector",
    .summary = "keep accumulators in registers, and cut vectors to the register width",
    .options = options,
    .apply = apply,
};
