/*
 * What a program asks of its data, so that random arguments can respect it. Demands start at the
 * ops that have a limited domain and travel back to the values that feed them. They are guesses:
 * the interpreter still reports what they miss.
 */
#pragma once

#include "dialect/ops.h"

enum {
    DEMAND_POSITIVE = 1 << 0, /* under a root or a logarithm; a divisor or a step */
    DEMAND_POSITION = 1 << 1, /* an index or a shift */
    DEMAND_COUNT = 1 << 2,    /* a size or a loop bound */
};

typedef struct {
    unsigned flags;
    int64_t limit; /* that a position stays below; 0 if no static size gives one */
} Demand;

/* Maps each value of the module on which something is demanded to its Demand. */
Map find_demands(const Op *module);
