/* The reference interpreter: what every op means, independent of any transformation. */
#pragma once

#include "ir/op.h"
#include "run/outcome.h"

/* What memory that was never written reads as. Poison is a NaN or a conspicuous integer. */
typedef enum { FILL_POISON, FILL_ZERO, FILL_ONES, FILL_GREATEST, FILL_LEAST, FILL_COUNT } Fill;

typedef struct {
    int64_t step_limit; /* about the number of scalar ops to give up after; 0 for no limit */
    int64_t vscale;     /* what vector.vscale gives; at least 1 */
    Fill fill;
} InterpretOptions;

typedef enum { RUN_FINISHED, RUN_FAILED, RUN_TOO_LONG } RunStatus;

/* Calls a function that has a body, on copies of `arguments`. Only RUN_FINISHED fills `outcome`. */
RunStatus interpret(Op *function, Arrays arguments, InterpretOptions options, Outcome *outcome,
                    Diagnostic *error);
