/* What the choice of the lanes and the choice of the register tile both know of an op. */
#pragma once

#include "target/cost.h"

typedef struct {
    const Target *target;
    Structured s;
    Ints extents;
    LoopSet sequential;
    LoopSet dynamic; /* the loops whose extents have no bound */
    bool may_sum_in_lanes;
    VectorPlan plan;
    double cycles; /* for the whole op, where the plan has reuse */
} Problem;

/* The loop that steps through the operand's memory one element at a time, or -1. */
int contiguous_loop(const Problem *p, int index, bool skips_unit_dims);
/* A parallel loop that the operands which move with `loop` do not follow, or -1. */
int sharing_loop(const Problem *p, int loop);
/* Completes a plan that has its lane loop. */
void plan_register_tile(Problem *p);
