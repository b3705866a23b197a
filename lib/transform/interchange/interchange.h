/* Interchange: a structured op nests its loops in another order. */
#pragma once

#include "transform/step.h"

/*
 * Loop i of `interchanged`, a linalg.generic, is loop `order[i]` of the op, and loops that `order`
 * leaves out follow. If no loop moves, it is the op itself.
 */
bool interchange_op(const Context *context, Op *op, Ints order, Op **interchanged, Diagnostic *why);
