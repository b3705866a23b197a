/* Moving work on a model's weights out of its loops, and to compile time where they are known. */
#pragma once

#include "transform/step.h"

/* Replaces the tensors that depend on constants alone, and are no larger than those, by constants.
 */
bool fold_constant_tensors(Op *function, Diagnostic *why);
/* What an elementwise body derives from broadcast inputs alone gets a smaller op of its own. */
bool hoist_broadcast_work(Op *op, Diagnostic *why);
/* The constant factors and terms that follow a product become its weights' and a single bias. */
bool fold_scale(const Context *context, Op *product, Diagnostic *why);
