/* Building and taking apart the common vector ops. */
#pragma once

#include "dialect/ops.h"

/* A vector.transfer_read or transfer_write. */
typedef struct {
    Value *base; /* a tensor or memref */
    Values indices;
    Type *type;     /* of the vector */
    Value *vector;  /* what a write stores */
    Value *padding; /* what a read gives outside the base and under the mask */
    Value *mask;    /* or NULL */
    AffineMap *map; /* from the base's dims to the vector's; NULL builds a minor identity */
    Ints in_bounds; /* per vector dim; empty builds all true */
} Transfer;

bool is_transfer(const Op *op);
Transfer transfer_of(const Op *op);
bool is_in_bounds(const Transfer *transfer);
/* Without a padding, pads with zero. */
Value *build_transfer_read(Builder *at, Transfer transfer);
/* The new tensor, or NULL for a memref. `type` is not read. */
Value *build_transfer_write(Builder *at, Transfer transfer);

/* These five return their operand where they would change nothing. */
Value *build_broadcast(Builder *at, Value *source, Type *type);
Value *build_vector_transpose(Builder *at, Value *source, Ints permutation);
Value *build_shape_cast(Builder *at, Value *source, Ints shape);
/* Gives a scalar if `position` has an entry for every dim. */
Value *build_vector_extract(Builder *at, Value *source, Ints position);
/* `offsets` and `sizes` have an entry for every dim. */
Value *build_strided_extract(Builder *at, Value *source, Ints offsets, Ints sizes);

Value *build_vector_insert(Builder *at, Value *part, Value *into, Ints position);
Value *build_strided_insert(Builder *at, Value *part, Value *into, Ints offsets);
Value *build_shuffle(Builder *at, Value *a, Value *b, Ints lanes);
Value *build_create_mask(Builder *at, Ints shape, Values bounds);
/* #vector.kind for a combiner of dialect/arith/combiner.h. */
Attr *vector_kind_attr(OpKind combiner);
/* What a vector.print ends with. NULL means a newline. */
const char *punctuation_text(Attr *punctuation);
