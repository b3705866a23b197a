/*
 * Rewrites ops in terms of simpler ones, so that bufferization and the C printer see a small core.
 * Every result is valid IR with bit for bit the same meaning.
 */
#pragma once

#include "target/target.h"

/*
 * Expands, before bufferization: tensor.pad, generate, splat, concat, bitcast, gather and scatter;
 * linalg.pack, unpack, softmax and winograd_*; ELEMENTWISE ops on tensors; the atomic ops;
 * bufferization.dealloc; scf.parallel reductions of tensors or vectors; and the affine ops other
 * than apply, min and max.
 */
void expand_composite_ops(Op *function);
/*
 * One of the above; false, with nothing changed, for any other op. The affine ops in an affine loop
 * are not valid without it, so expand those as well.
 */
bool expand_composite_op(Op *op);
/* An affine.for and the affine ops in it. Returns the scf.for. */
Op *expand_affine_nest(Op *loop);

/* A tensor.pad with a negative amount, which cuts its source. */
bool pad_crops(const Op *pad);
/* These erase the op and return what replaces its result, or NULL on memrefs. */
Value *expand_pad(Op *pad);
Value *expand_pack(Op *pack);
Value *expand_unpack(Op *unpack);
Value *expand_softmax(Op *op);
/*
 * Replaces a Winograd transform by loops, and returns the linalg.generic ops in them. Each covers a
 * register of channels, or all of them if `target` is NULL.
 */
Ops decompose_winograd(Op *op, const Target *target);

/* What a linalg.pack or unpack has become. An op that was not needed is NULL. */
typedef struct {
    Op *edge; /* the tensor.pad, or the tensor.extract_slice */
    Op *reshape, *transpose;
    Value *result;
} LoweredPacking;

LoweredPacking lower_pack(Op *pack);
LoweredPacking lower_unpack(Op *unpack);
/* Replaces the pack of a constant by the packed constant, which is returned; else NULL. */
Value *fold_constant_pack(Op *pack);

/*
 * Before bufferization: turns each vector that the target cannot hold into a tensor, and each
 * vector op that it cannot emit into scalar code. A memref or tensor of vectors gains their dims.
 * Signatures and calls change alike, so give it the module, or each of its functions and globals.
 */
void expand_vectors(const Target *target, Op *root);
/*
 * Before that: makes vscale 1 and scalable vectors fixed, unless the target can keep them all in
 * its registers. Returns whether anything changed.
 */
bool settle_vscale(const Target *target, Op *module);
bool has_scalable_vectors(const Op *root);
/* Gives vector.vscale this value, and each scalable vector the size that follows. */
void fix_vscale(Op *root, int64_t vscale);
/* Call this first: it refuses the few ops that cannot work on a memref or tensor of vectors. */
bool can_expand_vectors(const Op *root, Diagnostic *why);
