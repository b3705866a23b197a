/* Tiling: a nest of loops round a structured op that works on slices. */
#pragma once

#include "analysis/iteration.h"
#include "target/cost.h"
#include "transform/step.h"

/* Each peeled loop doubles the code. */
enum { MAX_PEELED = 8 };

typedef struct {
    Exprs sizes;       /* per loop of the op; 0 leaves it alone */
    Ints order;        /* of the tile loops, outermost first; empty for the op's own */
    LoopSet peeled;    /* these loops run over full tiles only, and a copy takes the remainder */
    Strings loop_tags; /* for the loops made, outermost first */
} Tiling;

/* What replaced the op, in program order. Full tiles come before their remainders. */
typedef struct {
    Ops tiles, loops;
} Tiled;

bool tile_op(const Context *context, Op *op, Tiling tiling, Tiled *tiled, Diagnostic *why);
/* One level of the cost model's plan, with every remainder peeled. */
Tiling planned_tiling(Level level);
