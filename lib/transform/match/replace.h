/* Swapping an op for one that the user wrote. */
#pragma once

#include "transform/step.h"

/* `pattern` has no operands and captures nothing; `op` must be alike, with its result types. */
bool can_replace_by_copy(const Op *op, const Op *pattern, Diagnostic *why);
/* Returns the copy, which takes over the op's tag and the names of its results. */
Op *replace_by_copy(Op *op, const Op *pattern);
/* Whether the module is still valid once each of `ops` is replaced. It is tried on a copy. */
bool check_replacements(Ops ops, const Op *pattern, Diagnostic *why);
