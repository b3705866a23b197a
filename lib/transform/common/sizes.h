/* The `size` of an option: a number, or the name of an index value that the op can see. */
#pragma once

#include "analysis/index.h"

/* Gives `count` sizes: surplus ones are ignored, and missing ones are `missing`. */
bool resolve_sizes(Op *op, Strings written, int count, int64_t missing, Exprs *sizes,
                   Diagnostic *why);
/* A permutation of `count` loops that starts with the entries of `order` that exist. */
Ints complete_order(Ints order, int count);
/* The listed loops that exist, a bit each. */
uint64_t listed_loops(Ints loops, int count);
