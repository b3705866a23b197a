/* Fusion groups: an anchor op, which is tiled, and elementwise neighbours that follow its tiles. */
#pragma once

#include "analysis/iteration.h"

/* The one op that uses `value` other than to ask its size, or NULL. */
Op *sole_user(const Value *value);
/* `op` is an elementwise op on tensors that reads each element of `value` once. */
bool follows_elementwise(Op *op, const Value *value);
/* A structured op that is no elementwise neighbour of another. */
bool is_anchor(Op *op);
