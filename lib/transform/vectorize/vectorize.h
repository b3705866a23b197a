/* From structured ops to n-D vector ops. */
#pragma once

#include "analysis/iteration.h"
#include "transform/step.h"

/* Any structured op. One too large for the registers is tiled first, as the cost model plans. */
bool vectorize_op(const Context *context, Op *op, Diagnostic *why);

/* Whether `vectorize_tile` can do a tile of these sizes, with this loop along the lanes. */
bool can_vectorize_tile(const Context *context, const Structured *s, Ints sizes, int lane_loop,
                        Diagnostic *why);
/* Every extent is static, except that the lane loop's may be anything up to its size. */
void vectorize_tile(const Context *context, Op *op, Ints sizes, int lane_loop);
