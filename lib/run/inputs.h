/* The arguments of a run: read from files, or seeded random and suited to the program. */
#pragma once

#include "analysis/numbers.h"
#include "run/array.h"
#include "support/options.h"

typedef struct {
    Strings input, shape;
    int64_t seed, vscale;
    int64_t size_limit; /* on a dynamic size that nothing decides; 0 for none */
} InputOptions;

extern const Option input_options[];

/* Rejects a --shape that is not one, and a --vscale out of range. */
bool check_input_options(const InputOptions *options, Diagnostic *error);
/* An array per argument; a scalar has rank 0. `demands` is from `find_demands`. */
bool make_inputs(const Op *function, const InputOptions *options, const Map *demands,
                 Arrays *inputs, Diagnostic *error);
/* The scalars and sizes that a call with `inputs` has. */
Numbers numbers_of_inputs(const Op *function, Arrays inputs);

/* The next number of a sequence that is the same everywhere. */
uint64_t next_random(uint64_t *state);
