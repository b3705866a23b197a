/* All that one call of a function lets its caller observe, however it was run. */
#pragma once

#include "run/printing.h"

typedef struct {
    Arrays results;   /* a scalar has rank 0 */
    Arrays arguments; /* each memref as the call left it; NULL for the others */
    Printout printed;
} Outcome;

void outcome_free(Outcome *outcome);
/* Whether the call changed any element of memref argument `index`, which was `before`. */
bool outcome_changed(const Outcome *outcome, int index, const Array *before);
