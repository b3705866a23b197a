/* Which loops a loop filter takes for the ops that were selected. */
#pragma once

#include "transform/step.h"

typedef struct {
    /* Among the scf.for loops round an op, outermost first; a loop ends its own nest. */
    Ints positions;
    /* Without positions, a loop stands for itself, and another op for the innermost or for all. */
    bool takes_all;
    bool outer_first; /* else each loop comes after those in it */
} LoopChoice;

/* The `wants` of a loop filter: an scf.for with no other in it. */
bool wants_innermost_loop(const Context *context, Op *op, const void *options);
/* Replaces `ops` by their loops, each once. Refuses a named op that has none. */
bool choose_loops(const Context *context, LoopChoice choice, Ops *ops, Diagnostic *why);
