/* Writes a program's results, each whole or not at all. */
#pragma once

#include "support/diagnostic.h"
#include "support/pieces.h"

typedef struct {
    const char *path; /* NULL or "-" for standard output */
    const Text *text;
    const Pieces *pieces; /* if there is no text */
} Output;
typedef VEC(Output) Outputs;

/* No regular file changes unless every output could be written. */
bool write_outputs(Outputs outputs, Diagnostic *error);
