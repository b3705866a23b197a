/* Unrolling: a loop's body is repeated, so that it makes fewer trips or none. */
#pragma once

#include "transform/step.h"

/* As a factor: leave no loop. The number of trips must be a constant. */
#define UNROLL_FULLY INT64_MAX

/* Either is NULL if it is not needed. */
typedef struct {
    Op *loop, *remainder;
} Unrolled;

/* `factor` is positive. */
bool unroll_loop(Op *loop, int64_t factor, Unrolled *unrolled, Diagnostic *why);
/* A factor that keeps the body small, or 1 if it is large already. */
int64_t modest_unroll_factor(const Op *loop);
