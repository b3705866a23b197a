/* Fusion: computing an op where its operand is made, or where its result is used. */
#pragma once

#include "analysis/slice.h"
#include "transform/step.h"

/*
 * Merges the elementwise producer of an input into the consumer's body. Unless `may_recompute`,
 * the producer has no other user and each of its elements is needed once.
 */
bool fuse_elementwise(Op *consumer, int input, bool may_recompute, Op **fused, Diagnostic *why);

/*
 * Computes `consumer` on each finished tile of the loops that make one of its operands; `tiles`
 * gets the copies. Under a blocked reduction it first peels the last block and leaves `tiles`
 * empty: simplify, and ask again.
 */
bool fuse_consumer(Op *consumer, Ops *tiles, Diagnostic *why);
/* Likewise for the op that makes the init of such loops, peeling the first block. */
bool fuse_init_producer(Op *producer, Ops *tiles, Diagnostic *why);
/* Computes only the slices of `producer` that are read, each where it is read. */
bool fuse_sliced_producer(Op *producer, bool may_recompute, Ops *tiles, Diagnostic *why);

/* A structured op on tensors that can run anywhere its operands are, and has no other effect. */
bool is_fusable(Op *op, Diagnostic *why);
/* Whether `slice` of an operand belongs to a tile that can be computed alone. */
bool has_tile_for(Op *op, int index, Slice slice, Diagnostic *why);
/* Makes all that `op` uses, but `except`, available at `place` by moving pure ops above it. */
bool gather_operands(Op *op, const Value *except, Op *place, Diagnostic *why);
/* The loop passes over all of this carried tensor on every trip, tile by tile. */
bool sweeps_repeatedly(const Op *loop, int index);
