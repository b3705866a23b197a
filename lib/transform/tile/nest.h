/* The one nest of loops behind every kind of tiling: described, then checked, then built. */
#pragma once

#include "transform/tile/tile.h"
#include "transform/tile/tileable.h"

typedef enum {
    STAGE_FOR,      /* an scf.for over the tiles of a loop, or over one worker's */
    STAGE_PARALLEL, /* an scf.parallel over the tiles of several */
    STAGE_ROUNDS,   /* an scf.for, in each trip of which every worker does one tile */
    STAGE_WORKERS,  /* picks the worker of each shared loop, by its id or by an scf.forall */
} StageKind;

typedef struct {
    StageKind kind;
    Ints loops;
    const char *tag;
} Stage;

/* What the tiling takes for granted: refused if it is false, and checked at run time if unknown. */
typedef struct {
    Expr *value, *limit;
    bool is_exact; /* else the value is at most the limit */
    const char *message;
} Promise;

typedef struct {
    Tileable t;
    Tiling tiling; /* with a share per loop, each with its count */
    Ints loops;    /* those that are tiled, outermost first */
    LoopSet cut, shared;
    LoopSet strided; /* the shared loops that each worker loops over by itself */
    LoopSet partial; /* the reduction loops for which the outputs have a further dim */
    Chunks chunks;   /* if there are any, of the only loop */
    Op *vscale;      /* in no block until the nest is built; NULL if no size is scalable */
    VEC(Promise) promises;
    VEC(Stage) stages; /* outermost first */
    Tiled *tiled;
} TileNest;

/* tile.c */

TileNest describe_nest(Op *op, Tiling tiling, Tiled *tiled);
/* The first edit, for a nest that is checked. Gives the tensors that the op updates. */
Values prepare_nest(TileNest *nest);
/* Checks, prepares and builds the nest, which replaces the op. */
bool replace_by_nest(const Context *context, TileNest *nest, Diagnostic *why);

/* conditions.c */

/* May peel or guard more loops, if that is what lets an operand be sliced. */
bool check_nest(const Context *context, TileNest *nest, Diagnostic *why);
bool can_slice(TileNest *nest, int index);
/* The loop's last tile is proved to be full. */
bool divides_evenly(const TileNest *nest, int64_t loop);

/* nest.c */

/* Before the op. Gives the updated `outputs`. */
Values build_nest(const TileNest *nest, Values outputs);
/* The further dims of a partial result: those of loops that are not shared come first. */
Exprs partial_sizes(const TileNest *nest);
