/* Tiling: a nest of loops round an op that works on slices. */
#pragma once

#include "analysis/iteration.h"
#include "target/cost.h"
#include "transform/step.h"

/* Each peeled or overlapped loop doubles the code. */
enum { MAX_PEELED = 8 };

/* How workers share a loop's tiles. Worker p of n starts with tile p. */
typedef enum {
    SHARE_NONE,
    SHARE_CYCLIC, /* and takes every nth */
    SHARE_GE,     /* and does only that, if there is one: n must be at least the number of tiles */
    SHARE_EQ,     /* the same without a guard: n must be the number of tiles */
    SHARE_PADDED, /* like SHARE_GE, but a spare worker gets an empty tile */
} ShareMethod;

typedef struct {
    ShareMethod method;
    Expr *count; /* NULL for a worker per tile */
    Expr *id;    /* the one worker whose share is computed; NULL for all, in an scf.forall */
} Share;
typedef VEC(Share) Shares;

typedef struct {
    Exprs sizes;        /* per loop of the op; 0 leaves it alone */
    Ints order;         /* of the tile loops, outermost first; empty for the op's own */
    LoopSet peeled;     /* these loops run over full tiles only, and a copy takes the remainder */
    LoopSet overlapped; /* the last tile of these moves back until it is full */
    LoopSet scalable;   /* the sizes of these are times vector.vscale */
    Ints partial_loops; /* for `tile_reduction`: those with partial results, in order; or empty */
    Shares shares;      /* per loop of the op, or empty. A shared loop is never peeled. */
    Attr *mapping;      /* of the scf.forall, or NULL */
    bool is_parallel;   /* parallel loops become scf.parallel */
    Strings loop_tags;  /* for the loops made, outermost first */
} Tiling;

/* What replaced the op, in program order. Full tiles come before their remainders. */
typedef struct {
    Ops tiles, loops;
    Ops fills, merges; /* of the partial results of a reduction */
} Tiled;

/* `op` is one that `is_tileable`. */
bool tile_op(const Context *context, Op *op, Tiling tiling, Tiled *tiled, Diagnostic *why);
/* One level of the cost model's plan, with every remainder peeled. */
Tiling planned_tiling(Level level);

/* distribute.c */

/* The options of these names. Each has an item per parallel tile loop, outermost first. */
typedef struct {
    Strings distribute, procs, proc_ids;
    ShareMethod method; /* of every loop that has workers, if `distribute` is empty */
} Distribution;

bool check_distribution(Distribution distribution, Diagnostic *error);
/* Sets the shares of a tiling that has its sizes and its order. */
bool distribute_tiling(Op *op, Distribution distribution, Tiling *tiling, Diagnostic *why);
/*
 * Makes a tiling one scf.forall. `threads` has a count per loop, with 0 for none; if it is empty,
 * each tile has a thread. A loop without a size gets ceil(extent / threads).
 */
void share_among_threads(Op *op, Exprs threads, Tiling *tiling);

/* reduction.c */

/*
 * Like `tile_op`, but tiled reduction loops accumulate into partial results, which are merged at
 * the end: one per worker if the loop is shared, else one per place in a tile.
 */
bool tile_reduction(const Context *context, Op *op, Tiling tiling, Tiled *tiled, Diagnostic *why);

/* exact.c: one loop, cut into chunks that their tiles fill exactly */

typedef struct {
    Expr *length, *tile_size;
} Chunk;
typedef VEC(Chunk) Chunks;

/* Two chunks, whose tile sizes are multiples of `divisor`, near `target`, and `divisor` apart. */
Chunks multi_size_chunks(Expr *extent, int64_t target, int64_t divisor);
/* Tiles of `target`, then of each smaller power of two, less the chunks that are proved empty. */
Chunks continuous_chunks(Expr *extent, int64_t target);

typedef struct {
    int64_t dim, target_size, divisor;
    Strings loop_tags;
} ExactTiling;

bool tile_multi_size(const Context *context, Op *op, ExactTiling how, Tiled *tiled,
                     Diagnostic *why);
bool tile_continuous(const Context *context, Op *op, ExactTiling how, Tiled *tiled,
                     Diagnostic *why);
/* Tiles the dynamic loops by 1. An op that has none stays, as the one tile. */
bool scalarize(const Context *context, Op *op, Strings loop_tags, Tiled *tiled, Diagnostic *why);

/* map_copy.c */

/* A tensor.pad, or a structured op that only copies its input. */
bool is_copy_or_pad(Op *op);
/* The tiling that spreads it over at most `threads`, each moving aligned runs of up to 128 bits. */
bool copy_tiling(Op *op, int64_t threads, int64_t bit_alignment, Tiling *tiling, Diagnostic *why);
