/* Keeps linalg.index right when the loops of a linalg.generic change. */
#pragma once

#include "analysis/iteration.h"

/*
 * `body` was written for other loops: its loop i is now `old_loops[i]`, an expression of the dims
 * of its op's `num_loops` loops and of values from outside.
 */
void reindex_body(Block *body, Exprs old_loops, int num_loops);
