/* Keeping padded iterations of a structured op from changing its result. */
#pragma once

#include "analysis/iteration.h"
#include "transform/step.h"

typedef struct {
    Attrs values;    /* what to pad each operand with */
    LoopSet guarded; /* the padded loops along which those values are not proved harmless */
} Filler;

/* Derives the values that `given` lacks. Refuses given ones that change the result or trap. */
bool choose_filler(const Context *context, const Structured *s, LoopSet padded, Strings given,
                   Filler *filler, Diagnostic *why);
/*
 * Makes the points beyond the op's present extents along `guarded` do nothing, ready for its
 * operands to grow. Returns the op, which becomes a linalg.generic unless `guarded` is empty.
 */
Op *guard_padding(Op *op, LoopSet guarded);
/* Its only way to trap is a second operand below 1. */
bool is_division(const Op *op);
