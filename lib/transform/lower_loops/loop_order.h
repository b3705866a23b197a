/* Chooses the order of a structured op's loops, among those that change no bit of its result. */
#pragma once

#include "dialect/linalg/structured.h"

typedef struct {
    Ints loops;       /* outermost first */
    int accumulating; /* this many innermost loops can keep the outputs in scalars */
} LoopOrder;

LoopOrder choose_loop_order(const Structured *s, Exprs extents);
