/* Splitting: a structured op becomes several, each over a part of one loop's range. */
#pragma once

#include "analysis/iteration.h"
#include "transform/step.h"

/*
 * Cuts loop `dim` into `chunks` of these sizes and a rest; to split at a point, give it as the only
 * chunk. Sizes may be dynamic, and are clamped to what is left of the extent.
 *
 * `parts` gets an op per chunk and one for the rest, with NULL for each that is proved empty. If
 * just one is left, it is `op` itself, unchanged. All have the op's tag.
 */
bool split_op(const Context *context, Op *op, int64_t dim, Exprs chunks, Ops *parts,
              Diagnostic *why);
/* The largest multiple of `unit` that is at most `extent`. */
Expr *whole_multiples(Expr *extent, int64_t unit);
