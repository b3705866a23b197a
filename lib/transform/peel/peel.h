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
