/*
 * Rewrites ops in terms of simpler ones, so that bufferization and the C printer see a small core.
 * Every result is valid IR with bit for bit the same meaning.
 */
#pragma once

#include "target/target.h"

/*
 * Expands, before bufferization: tensor.pad, generate, splat, concat, bitcast, gather and scatter;
 * linalg.pack, unpack and softmax; ELEMENTWISE ops on tensors; memref.atomic_rmw; and the affine
 * ops other than apply, min and max.
 */
void expand_composite_ops(Op *function);
/* One of the above. False, with nothing changed, for any other op. */
bool expand_composite_op(Op *op);

/* These erase the op and return what replaces its result, or NULL on memrefs. */
Value *expand_pad(Op *pad);
Value *expand_pack(Op *pack);
Value *expand_unpack(Op *unpack);
Value *expand_softmax(Op *softmax);

/*
 * Before bufferization: turns each vector that the target cannot hold into a tensor, and each
 * vector op that it cannot emit into scalar code. A function's type and its calls change alike, so
 * call this on every function of the module, declarations included.
 */
void expand_vectors(const Target *target, Op *function);
