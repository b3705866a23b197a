/* From structured ops, pads and copies to n-D vector ops. Each refuses before its first edit. */
#pragma once

#include "analysis/iteration.h"
#include "transform/step.h"

/* Choices of form; none changes the result. */
typedef struct {
    bool keeps_products;     /* a sum of products is no vector.contract */
    bool keeps_reductions;   /* one over a single point is still a vector.multi_reduction */
    bool keeps_permutations; /* they stay in the transfers' maps, and are no vector.transpose */
    bool unrolls_window;     /* of a convolution, whose taps then share the reads of the image */
    bool flattens_depthwise;
} VectorStyle;

/* The points that one straight piece of vector code covers. Those past an extent are masked. */
typedef struct {
    Ints sizes;
    LoopSet scalable; /* these sizes are times vector.vscale */
    int lane_loop;    /* -1 if there are no loops */
    VectorStyle style;
} VectorTile;

/* What `vectorize_any` takes: a structured op, a pad, a pack, an unpack or a Winograd transform. */
bool has_vector_form(const Op *op);
/* Peels the loops round the op, and tiles it if it is too large for the registers. */
bool vectorize_any(const Context *context, Op *op, VectorStyle style, Diagnostic *why);
/* The same for a structured op, but the loops round it stay as they are. */
bool vectorize_op(const Context *context, Op *op, VectorStyle style, Diagnostic *why);
/* A convolution or a pooling, unrolled over its window. */
bool vectorize_convolution(const Context *context, Op *op, VectorStyle style, Diagnostic *why);
/* A structured op, pad, pack or unpack in one piece. Without sizes, at its extents' bounds. */
bool vectorize_masked(const Context *context, Op *op, Exprs sizes, LoopSet scalable,
                      VectorStyle style, Diagnostic *why);
/* Folds a tensor.pad into the users that allow it, and vectorizes it for any others. */
bool vectorize_pad(const Context *context, Op *pad, Diagnostic *why);
bool vectorize_copy(const Context *context, Op *copy, Diagnostic *why);
/* Lets a transfer on a staging buffer use the memref that is copied into it, or out of it. */
bool forward_transfer(Op *transfer, Diagnostic *why);

/* Every op in the body has a vector form, or does not vary with these loops. */
bool can_vectorize_body(const Structured *s, LoopSet moving, Diagnostic *why);
bool can_vectorize_tile(const Context *context, const Structured *s, VectorTile tile,
                        Diagnostic *why);
/* Some input does not lie along straight lines in this tile. */
bool needs_gather(const Structured *s, VectorTile tile);
/* No extent is larger than its size. */
void vectorize_tile(const Context *context, Op *op, VectorTile tile);
