/* The clean-up that follows every step. Values stay exact. */
#pragma once

#include "dialect/ops.h"

/* Folds, merges equal ops, inlines one-trip loops and erases dead code in one function. */
void simplify(Op *function);
/* Moves pure ops that cannot trap out of the loops that they do not depend on. */
void hoist_invariants(Op *function);
