/* Running two independent loops with the same trips as one. */
#pragma once

#include "transform/step.h"

/* Two scf.for or two scf.forall loops in one block become one, which stands where `into` did. */
bool fuse_sibling(Op *loop, Op *into, Op **fused, Diagnostic *why);
/* Unrolls an scf.for, and fuses the copies of the loops in it. `factor` is positive. */
bool unroll_and_jam(Op *loop, int64_t factor, Diagnostic *why);
