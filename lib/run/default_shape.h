/* Guesses sizes for dynamic arguments that agree with what the function does to them. */
#pragma once

#include "dialect/ops.h"

/* For the dims of `parameters` that nothing decides. `limit` is 0 for none. */
int64_t default_size(Values parameters, int64_t limit);
Ints default_shape(const Value *parameter, int64_t fallback);
