/* The operations that a reduction may reorder: associative and commutative, with an identity. */
#pragma once

#include "dialect/ops.h"

/* NULL if `kind` is not one; else its word in #vector.kind<...>. */
const char *combiner_word(OpKind kind);
/* The scalar op that a #vector.kind means on this element type. NULL means add. */
OpKind combiner_for(Attr *vector_kind, Type *element);
/* x op identity is x for every x. For a float sum that is -0.0. */
Bits combiner_identity(OpKind kind, Type *element);
