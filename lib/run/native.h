/* Runs functions as C: through the emitter, a generated driver and the user's compiler. */
#pragma once

#include "ir/op.h"
#include "run/outcome.h"

typedef struct Executable Executable;

/* Builds `functions`, which are in `module`, and leaves the module as it is. NULL on failure. */
Executable *build_executable(const Op *module, Ops functions, Diagnostic *error);
/* Calls function `index` of those that were built. Only success fills `outcome`. */
bool run_executable(const Executable *executable, int index, Arrays arguments, Outcome *outcome,
                    Diagnostic *error);
