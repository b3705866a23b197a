/* From structured ops on memrefs to loops of scalar loads and stores. */
#pragma once

#include "dialect/ops.h"

/* A structured op that writes memrefs, or a memref.copy between ranked memrefs. */
bool can_lower_to_loops(const Op *op);
/* Erases the op and returns its scf.for loops, outermost first. Results stay bit for bit equal. */
Ops lower_op_to_loops(Op *op);
/* Every op of the function that `can_lower_to_loops`. */
void lower_to_loops(Op *function);
