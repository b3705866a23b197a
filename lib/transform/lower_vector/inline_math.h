/* Replaces math ops on registers by arithmetic, within the errors that ir-math(7) lists. */
#pragma once

#include "transform/lower_vector/pieces.h"

/*
 * Follows the cutting of `function`, which had the ops `uncut`. Scalar ops that are not among those
 * were lanes of a vector, and get the result that they would in any other lane. Does nothing under
 * `--fp strict`, and returns whether anything changed.
 */
bool inline_math(const Lowering *self, Op *function, Ops uncut);
/* Interleaves the chains of ops that lead up to these, which are in program order. */
void interleave_chains(const Target *target, Ops ends);
