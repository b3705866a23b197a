/* What an op does with one of its tensor operands. */
#pragma once

#include "transform/bufferize/place.h"

typedef enum {
    ACCESS_SHAPE,     /* looks at no element */
    ACCESS_READ,      /* may read the part that it touches */
    ACCESS_VIEW,      /* its result is the part that it touches */
    ACCESS_UPDATE,    /* its result is the operand, with some of the touched part replaced */
    ACCESS_REPLACE,   /* the same, with all of the touched part replaced */
    ACCESS_OVERWRITE, /* its result owes nothing to the operand but the shape */
} Access;

Access access_of(const Use *use);
/* The part of the operand, which lies at `place`, that the op touches. */
Place *touched_place(const Use *use, Place *place);
/* The op would like to write this operand in place: an init, or the target of an insertion. */
bool is_destination(const Use *use);
/* The result that a view or a destination, other than a loop's, turns into. */
Value *result_for(const Use *use);

bool is_tensor_view(const Op *op);
/* Has a tensor among its operands, its results or the arguments of its blocks. */
bool touches_tensors(const Op *op);
