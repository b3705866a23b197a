/* From structured ops on memrefs to loops of scalar loads and stores. */
#pragma once

#include "dialect/ops.h"

/* A structured op that writes memrefs, or a memref.copy between ranked memrefs. */
bool can_lower_to_loops(const Op *op);
/* Erases the op and returns its scf.for loops, outermost first. Results stay bit for bit equal. */
Ops lower_op_to_loops(Op *op);
/* Every op of the function that `can_lower_to_loops`. */
void lower_to_loops(Op *function);

typedef enum { LOOPS_FOR, LOOPS_PARALLEL } LoopType;

/*
 * Keeps the op's own order of loops, with a load and a store at every point; but the parallel ones
 * may become one scf.parallel round the rest. The outermost of `loops` gets the op's tag.
 */
bool lower_in_order(Op *op, LoopType type, Ops *loops, Diagnostic *why);
