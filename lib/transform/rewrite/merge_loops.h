/* Making one loop of two, whose dims then become one in each operand. */
#pragma once

#include "analysis/iteration.h"

/* How an operand holds the two loops. It could hold those that are APART after a transpose. */
typedef enum { ABSENT, ADJACENT, APART, UNMERGEABLE } Adjacency;

Adjacency adjacency_of(const Structured *s, int index, int outer, int inner);
/* They are absent or adjacent in each operand, and `inner` has a static extent. */
Op *merge_loops(Op *op, int outer, int inner);
