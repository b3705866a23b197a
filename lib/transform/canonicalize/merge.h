/* Finds, for an op, an earlier one that gives the same values. */
#pragma once

#include "dialect/ops.h"

/* An equal op in `seen` whose results `op` can use, or else NULL, and `op` is added. */
Op *find_equal_op(Map *seen, Op *op);
/* What `simplify` merges: no reads, regions or computed tensors. */
bool is_cheaply_merged(const Op *op);
