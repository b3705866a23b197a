/* Peeling: one loop becomes two, so that one of them is free of a special case. */
#pragma once

#include "transform/step.h"

typedef enum {
    PEEL_REMAINDER, /* the last trip, if it is not a full step */
    PEEL_FIRST,
    PEEL_LAST,
} Peeling;

/* The loop itself keeps the bulk of the trips, and `peeled` is the copy that runs the others. */
bool peel_loop(Op *loop, Peeling peeling, Op **peeled, Diagnostic *why);
/*
 * The same for a user's request: `peeled` is tagged as a tail, or is NULL if there is no trip to
 * set apart, and sizes that only a partial step would cut short are folded in the loop.
 */
bool peel_if_useful(Op *loop, Peeling peeling, Op **peeled, Diagnostic *why);
/* Returns a copy that runs the trips before the one at `point`, or else that one and the rest. */
Op *cut_loop(Op *loop, Expr *point, bool copy_first);
