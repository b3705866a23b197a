/* From IR at any level to C. */
#pragma once

#include "ir/op.h"
#include "support/pieces.h"

typedef struct {
    const char *prefix; /* for public function names, or NULL */
    Pieces *weights;    /* gets the file of large constants; if NULL they stay in the C */
} EmitOptions;

/* Uses the module's `ir.target` and `ir.fp`, and consumes the module. `header` may be NULL. */
bool emit_c(Op *module, const EmitOptions *options, Text *source, Text *header, Diagnostic *error);
/* The same for forms of one program, each for one target, of which the C picks one at run time. */
bool emit_variants(Ops modules, const EmitOptions *options, Text *source, Text *header,
                   Diagnostic *error);
