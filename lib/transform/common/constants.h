/* Computing at compile time what depends on constants alone, bit for bit as a run would. */
#pragma once

#include "dialect/ops.h"

/*
 * The scalar or elements that `value` holds, or NULL. It sees through structured and ELEMENTWISE
 * ops, reshapes, casts, slices and pads of static shape; expand a pack first. What a tensor.empty
 * leaves open is 0. It gives up on a computed NaN, on undefined behaviour, and where the work or a
 * tensor on the way is out of proportion to the constants that it starts from.
 */
Attr *evaluate_constant(Value *value);
/* Replaces the uses of a result by its constant, which is returned; else NULL. Its op stays. */
Value *fold_to_constant(Value *value);
/* A quick guess that `evaluate_constant` would succeed: only constants lie behind `value`. */
bool stems_from_constant(const Value *value);
