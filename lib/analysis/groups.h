/* Fusion groups: an anchor op, which is tiled, and elementwise neighbours that follow its tiles. */
#pragma once

#include "analysis/iteration.h"

/* The one op that uses `value` other than to ask its size, or NULL. */
Op *sole_user(const Value *value);
/* Some op does so. */
bool is_read(const Value *value);
/* A tensor.expand_shape or tensor.collapse_shape. */
bool is_reshape(const Op *op);
/* An op that may finish a tensor tile by tile: a loop, or the insertion of a remainder. */
bool ends_tiles(const Op *op);

/* Each dim of the operand is a loop of its own, or has size 1 and is indexed by 0. */
bool is_indexed_plainly(const Structured *s, int index);
/* It reduces over two inputs, and reuses one along a parallel loop: a matmul, a convolution. */
bool is_product(const Structured *s);
/* The parallel loops that every operand follows. */
LoopSet batch_loops(const Structured *s);
/* It gives every element one value, made of scalar inputs. */
bool is_fill(const Structured *s);
/* A fill, or an op that only repeats the elements of a smaller tensor. */
bool is_broadcast(const Structured *s);
/* The constant that the op only permutes, perhaps after a reshape; else NULL. */
Value *transposed_constant(const Structured *s);

/* `op` is an elementwise op on tensors that reads each element of `value` once. */
bool follows_elementwise(Op *op, const Value *value);
/* It so reads what a reduction or a loop nest gives, perhaps through reshapes and other such ops.
 */
bool follows_anchor(Op *op);
/* Likewise, through this operand. */
bool follows_anchor_by(Op *op, int index);
/* A structured op that is no elementwise neighbour of another, and is not folded away. */
bool is_anchor(Op *op);
