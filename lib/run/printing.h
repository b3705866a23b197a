/* Values as text: as MLIR's runner prints them, and in full for a person or a diff. */
#pragma once

#include "run/array.h"
#include "support/text.h"

typedef struct {
    Text text;
    /* At the offset where a float starts in `text`, its TypeKind; elsewhere zero. Empty where
     * nothing is known, as for a compiled program. */
    Text float_kinds;
} Printout;

/* These follow vector.print. */
void print_scalar(Printout *out, Type *type, Bits bits);
void print_vector(Printout *out, const Array *vector);
/* These follow the printMemref functions. */
void print_memref_layout(Printout *out, const Array *memref);
void print_memref_data(Printout *out, const Array *memref);

/* With as many digits as tell it from any other value of the type. Every NaN is "nan". */
void write_exact_scalar(Text *out, Type *type, Bits bits);
/* Nested lists of exact scalars, a row to a line. */
void write_exact_array(Text *out, const Array *array);
