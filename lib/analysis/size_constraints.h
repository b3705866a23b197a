/*
 * What a function's ops require of its dynamic sizes, such as that the two operands of a matmul
 * agree on k. Tiling leaves no trace of that, so steps keep it in an attribute of the function: an
 * integer set with a dim for each of `size_inputs`.
 */
#pragma once

#include "analysis/index.h"

#define SIZES_ATTR "ir.sizes"

/* In the order of the arguments: each dynamic size, and each argument that is an index. */
Exprs size_inputs(const Op *function);
/* Those in the attribute, and those of the ops that always run. NULL if there are none. */
Attr *size_constraints(const Op *function);
