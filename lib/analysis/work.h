/* How much arithmetic one call of a function does, at any stage of lowering. */
#pragma once

#include "analysis/numbers.h"

typedef struct {
    double flops;         /* on floats and integers, but not on indices or truth values */
    Type *element;        /* that most of them are on; NULL if there are none */
    bool is_estimate;     /* some count depends on data, or was too long to follow */
    int64_t widest_split; /* the most trips of a parallel loop; at least 1 */
} Work;

/* `numbers` has what is known of the function's arguments. */
Work work_of(Op *function, Numbers *numbers);
/* What `op` itself does each time it runs, its regions aside; 0 unless it is arithmetic. */
double flops_of_op(const Op *op);
