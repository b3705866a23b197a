/* Splitting a reduction into independent partial results, which are then merged. */
#pragma once

#include "transform/step.h"

/* Loop k becomes two adjacent loops, one of `factor` trips. One of the two is parallel. */
typedef struct {
    int64_t dim; /* UNSET for the first reduction that is long enough */
    int64_t factor;
    int64_t insert_dim;  /* of the partial results, for the parallel loop */
    bool inner_parallel; /* the inner loop is the parallel one */
    bool scaling;        /* index by k * factor + j, and reshape nothing */
    bool use_alloc;      /* start from bufferization.alloc_tensor, not tensor.empty */
} ReductionSplit;

typedef struct {
    Ops empties, fills, merges; /* one of each per result */
    Op *partial;
    Op *rest; /* reduces the trips that `factor` leaves over, if there may be any */
} SplitReduction;

bool split_reduction(const Context *context, Op *op, ReductionSplit how, SplitReduction *made,
                     Diagnostic *why);
