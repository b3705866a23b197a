/* Finds, for an op, an earlier one that gives the same values. */
#pragma once

#include "dialect/ops.h"

/* An equal op in `seen` whose results `op` can use, or else NULL, and `op` is added. */
Op *find_equal_op(Map *seen, Op *op);
/* Equal ops have equal hashes, which differ from run to run. */
uint64_t hash_op(const Op *op);
/* The first regions do the same, with the same values from outside. */
bool have_equal_bodies(const Op *a, const Op *b);
/* What `simplify` merges: no reads, regions or computed tensors. */
bool is_cheaply_merged(const Op *op);
