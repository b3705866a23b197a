/* Builds a nest of scf.for loops over a box, with values carried through every level. */
#pragma once

#include "dialect/ops.h"

typedef struct {
    Ops loops;      /* outermost first; an extent of 1 has none */
    Exprs position; /* per extent */
    Values carried; /* as the innermost body sees them */
    Builder *at;    /* in the innermost body */
} Nest;

/* i, j, k... */
const char *loop_index_name(int64_t letter);
/* The index over extent n is named by letter `letters[n]` of i, j, k...; by letter n if empty. */
Nest open_nest(Builder *at, Exprs extents, Ints letters, Values inits);
/* Adds an innermost loop with any bounds. `position` is left alone. */
Op *nest_loop(Nest *nest, Value *lower, Value *upper, Value *step);
/* Yields the next carried values, and returns the final ones. */
Values close_nest(const Nest *nest, Values yielded);
