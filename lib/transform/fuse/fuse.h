/* Fusion: computing an op where its operand is made, or where its result is used. */
#pragma once

#include "transform/tile/tile.h"

/* The loops to fuse into. They are known by their bodies, which outlive a loop that is widened. */
typedef struct Targets Targets;

/* Each has a region. */
const Targets *targets_of(Ops loops);

/* How far fusion may go. {0} is what a user who names a transformation expects of it. */
typedef struct {
    bool multi_use;      /* a producer that has other users is fused too, and so computed again */
    bool must_pay;       /* only where no costly work is repeated and no product is made slower */
    bool keeps_loops;    /* no block of a reduction is peeled to get at its first or last tiles */
    const Targets *into; /* NULL for any loop */
} Fusion;

/*
 * Within one op. Each of these leaves in `*op` the op that stands for it afterwards. Where the
 * operand is not of its kind at all, it fails without touching `why`.
 */
typedef bool OperandFusion(Op **op, int index, const Fusion *fusion, Diagnostic *why);

/* Merges the elementwise producer of an input into the body. */
OperandFusion merge_producer;
/* Absorbs the collapse_shape that makes an input, by splitting loops. */
OperandFusion absorb_collapse;
/* Likewise an expand_shape of the result that goes with an init. */
OperandFusion absorb_result_expansion;
/* Absorbs the expand_shape that makes an input, by merging loops. */
OperandFusion absorb_expansion;
/* These two put the one value of an input, a constant or a fill's scalar, into the body. */
OperandFusion inline_splat, inline_fill;
/* Replaces an init that is overwritten unread by a tensor.empty. */
OperandFusion drop_init;
/* Replaces a transpose of a constant by the arith.constant that it gives. */
OperandFusion fold_transpose;

/* Gives ops the shapes of their producers, without dims of size 1. Returns whether any changed. */
bool cancel_reshapes(Op *function);

/* Tries each operand until none fits. Fails if none did. */
bool fuse_operands(OperandFusion *fuse, Op **op, const Fusion *fusion, Diagnostic *why);
/* All of the above but `absorb_expansion`, on one structured op. */
bool fuse_bodies(Op **op, const Fusion *fusion, Diagnostic *why);
/* The same on a whole function, to a fixpoint. Returns whether anything changed. */
bool fuse_all_bodies(Op *function, const Fusion *fusion);

/*
 * Into loops. Each of these goes as deep as the loops nest, and adds the copies that stand for the
 * op to `tiles`.
 */

/*
 * Computes `consumer` on each finished tile of the loops that make its operands. Under a blocked
 * reduction it peels the last block, and the first for a fill.
 */
bool fuse_consumer(Op *consumer, const Fusion *fusion, Ops *tiles, Diagnostic *why);
/*
 * Computes the slices of `producer` that are read, each where it is read; also those of a tensor
 * that loops start from and then update. The op is erased once nothing else uses it.
 */
bool fuse_producer(Op *producer, const Fusion *fusion, Ops *tiles, Diagnostic *why);
/* Gives each loop of `into` that uses a pure op a copy of all of it. */
bool clone_into_loops(Op *producer, const Targets *into, Ops *copies, Diagnostic *why);
/* Whether a reshape or a slice may stand between a producer and its user. */
typedef enum { DIRECT_PRODUCERS, THROUGH_VIEWS } Reach;
/* Tiles `root`, and computes its producers per tile, up to `depth` ops back, as `fused`. */
bool tile_and_fuse(const Context *context, Op *root, Tiling tiling, Reach reach, int64_t depth,
                   Tiled *tiled, Ops *fused, Diagnostic *why);

/* `fuse_all_bodies`, then every fusion into loops. Returns whether anything changed. */
bool fuse_function(Op *function, const Fusion *fusion);
