/*
 * The state while one tile becomes vector code. Each value is a vector over just the loops that it
 * varies with, or a scalar, and is broadcast on demand.
 */
#pragma once

#include "dialect/vector/build.h"
#include "transform/vectorize/vectorize.h"

typedef struct {
    Value *value;
    LoopSet loops;
} Varying;
typedef VEC(Varying) Varyings;

typedef struct {
    const Context *context;
    Structured s;
    Builder *at;
    VectorTile tile;
    Exprs extents;
    Ints origin;    /* the tile's first point: 0, but along a loop that is unrolled */
    Ints order;     /* the loops that are vector dims; the lane loop is last */
    LoopSet kept;   /* the same, as a set */
    LoopSet masked; /* the loops that may end before their size */
    Map values;     /* from the body's values to their Varying */
} Vectorizer;

/* varying.c */

/* The loops with more than one point in the tile. */
LoopSet moving_loops(VectorTile tile);
/* Whether `size` is a constant times vector.vscale. */
bool is_vscale_multiple(Expr *size, int64_t *multiple);
LoopSet loop_set_of(Ints loops);
/* These loops in the order of the vector dims. */
Ints dims_of(const Vectorizer *v, LoopSet loops);
Type *vector_over(VectorTile tile, Ints loops, Type *element);
/* Which lanes of a vector over these loops are inside the extents; NULL if all are. */
Value *build_mask(const Vectorizer *v, Ints loops);
/* `x` over `loops`, with `bits` in the lanes that are off. */
Value *build_masked(const Vectorizer *v, Varying x, LoopSet loops, Bits bits);
/* Transposes a vector whose dims are the loops `from` into the order `to`. */
Value *reorder_loops(const Vectorizer *v, Value *vector, Ints from, Ints to);
Value *spread_over(const Vectorizer *v, Varying x, LoopSet loops);
/* Keeps only `loops`; each other loop of `x` has a single point. */
Varying narrow_to(const Vectorizer *v, Varying x, LoopSet loops);
Varying combine_varying(const Vectorizer *v, OpKind kind, Varying a, Varying b);
Varying varying_of(const Vectorizer *v, Value *value);
void set_varying(Vectorizer *v, const Value *value, Varying x);
Varying vectorize_index(const Vectorizer *v, int loop);
/* Per loop, its index. */
Varyings loop_indices(const Vectorizer *v);
/* `dims` stand for the dims of the expression, whose divisors are positive constants. */
Varying vectorize_expr(const Vectorizer *v, Expr *expr, Varyings dims);

/* access.c. A position is an expression of the loops for each dim of a tensor or memref. */

/* Each dim advances with at most one of the moving loops, and each of those with one dim. */
bool is_straight(Exprs position, LoopSet moving);
/* Straight, and without gaps. */
bool is_dense(Exprs position, LoopSet moving);
bool can_gather_from(const Value *base);
Varying build_gather(const Vectorizer *v, Value *base, Varyings indices);
/* A scalar load, a transfer or a gather. */
Varying read_at(const Vectorizer *v, Value *base, Exprs position);
Varying read_varying(const Vectorizer *v, int index);
/* The new tensor, or NULL for a memref. */
Value *write_init(const Vectorizer *v, int init, Varying x);

/* body.c and reduce.c */

bool is_element_read(const Op *op);
/* With the body's arguments defined, runs it over the tile. Each init is then defined anew. */
void accumulate_tile(Vectorizer *v);
void vectorize_body(Vectorizer *v);

/* conv.c */

/* The loops of the window, if the style asks to unroll them and they are static. */
LoopSet unrolled_loops(const Structured *s, VectorStyle style);
/* Reads the inputs and accumulates for each point of the window. */
void accumulate_taps(Vectorizer *v);

/* pad.c */

/* Refuses any op but a tensor.pad of scalars with one padding value. */
bool expect_uniform_pad(const Op *op, Diagnostic *why);
bool pads_only_high(const Op *pad);
/* Few enough elements to be moved as one vector. */
bool fits_one_vector(const Context *context, Type *type);
/*
 * Moves `transfer` to a base that starts at the same element but may end sooner. False if it could
 * then be outside along a dim that the vector does not have.
 */
bool rebase_transfer(Transfer *transfer, Value *base);
/* The read's own padding is never used, or is `value` already. */
bool can_pad_with(const Transfer *read, const Value *value);
