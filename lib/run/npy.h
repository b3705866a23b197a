/* NumPy's .npy files. */
#pragma once

#include <stdio.h>

#include "run/array.h"
#include "support/diagnostic.h"

/* The array in the file as a value of `type`, or NULL. `role` names it in errors: "argument 0". */
Array *read_npy(const char *path, Type *type, const char *role, Diagnostic *error);
Array *read_npy_stream(FILE *file, const char *name, Type *type, const char *role,
                       Diagnostic *error);
void write_npy(Text *out, const Array *array);
