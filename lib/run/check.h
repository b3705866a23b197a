/* Runs two programs on the same inputs and compares all that they let a caller observe. */
#pragma once

#include "run/inputs.h"
#include "target/target.h"

typedef struct {
    const char *entry; /* NULL for every public function */
    bool native;       /* compile the candidate */
    bool interpret;    /* never compile for the sake of speed */
} CheckOptions;

typedef VEC(Diagnostic) Diagnostics;

/* Takes the tolerance from the candidate's `ir.fp`, and may change the reference's attributes. */
bool check_modules(Op *reference, Op *candidate, const CheckOptions *options,
                   const InputOptions *inputs, Diagnostics *warnings, Diagnostic *error);
