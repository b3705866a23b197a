/*
 * The ops at which lanes meet. The lanes are the points of the nearest scf.forall in row-major
 * order, and a warp is a run of as many of them as the op's size or width.
 */
#pragma once

#include "dialect/ops.h"

typedef enum { SHUFFLE_XOR, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_IDX, SHUFFLE_MODES } ShuffleMode;

Attr *shuffle_mode_attr(ShuffleMode mode);
ShuffleMode shuffle_mode(const Op *shuffle);
int64_t warp_size(const Op *warp);
/* `op` is or holds an op at which the lanes round `op` meet. */
bool joins_lanes(const Op *op);
/* The same for any op of a block. */
bool lanes_meet_in(const Block *block);
/* Where a lane's piece starts. Pieces are dealt in row-major order. */
Exprs piece_offsets(Ints whole, Ints piece, Expr *lane);

/* What to tell the user of such an op, after its name, where it cannot run. */
#define NEEDS_LANES                                                                                \
    "needs lanes; put it in an scf.forall of the same function, with only scf.for and scf.if "     \
    "between them"
