/* Dealing vector work out to ids and lanes. Each refuses before its first edit. */
#pragma once

#include "transform/step.h"

enum { DEFAULT_LANES = 32 };

/* An elementwise op or a contraction with one result, a vector of fixed size. */
bool is_pointwise(const Op *op);
/*
 * Cuts `op`, what feeds it and the elementwise ops that it feeds into `counts` pieces along the
 * leading dims; with no counts, along the first that is not 1. Returns the loop over the pieces,
 * an scf.for if `is_serial` and else an scf.forall, or NULL.
 */
Op *distribute_pointwise(Op *op, Ints counts, bool is_serial, Diagnostic *why);

/* Puts a function's work on lane 0 of a new scf.forall. Returns the warp op, or NULL. */
Op *wrap_in_warp(Op *function, int64_t size, Diagnostic *why);

/* These take a gpu.warp_execute_on_lane_0, which they may replace or erase. */
bool hoist_uniform(Op *warp, Diagnostic *why);
bool distribute_writes(Op *warp, Diagnostic *why);
/* With `reduces`, through vector.reduction as well. */
bool propagate_distribution(const Context *context, Op *warp, bool reduces, Diagnostic *why);
