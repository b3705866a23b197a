/* The target and floating-point mode: chosen by options, carried by the module. */
#pragma once

#include "transform/step.h"

typedef struct {
    const char *target;
    int fp; /* an FpMode, or -1 */
} ContextOptions;

extern const Option context_options[];

/* What `fp` was given as, or NULL. */
const char *fp_option_word(const ContextOptions *options);
/* Records on the module whichever of the two options were given. */
bool apply_context_options(const ContextOptions *options, Op *module, Diagnostic *error);
/* Takes both from the module, or their defaults, and records them there for later stages. */
bool resolve_context(Op *module, Context *context, Diagnostic *error);
