/* From n-D vectors to the target's registers. */
#pragma once

#include "transform/step.h"

/*
 * Keeps accumulators in loop-carried vectors, then cuts each vector into 1-D pieces of at most a
 * register, or into scalars on a target without vectors. A piece may have any length, such as
 * vector<13xf32>. Ops with no such lowering, and vectors too large to unroll, stay as they are.
 * Math functions of the pieces become polynomials, as inline_math.h says.
 */
void lower_vectors(const Context *context, Op *function);
