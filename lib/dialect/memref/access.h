/* The alignments and prefetch hints that memref, affine and vector ops have in common. */
#pragma once

#include "ir/syntax/format.h"

/* `read, locality<3>, data` */
void parse_prefetch_hints(Parser *p);
void print_prefetch_hints(Printer *p, Op *op);
bool verify_prefetch_hints(Op *op, Diagnostic *error);

/* The attribute may be absent. */
bool verify_alignment(Op *op, Diagnostic *error);
