/* Other forms of a loop nest that run the same trips. Each refuses before its first edit. */
#pragma once

#include "transform/step.h"

/* An scf.forall or scf.parallel becomes an scf.for per dim, outermost first. */
bool lower_to_sequential(Op *op, Ops *loops, Diagnostic *why);
/* An scf.forall without results becomes an scf.parallel. */
bool lower_to_parallel(Op *forall, Op **parallel, Diagnostic *why);
/*
 * Makes one loop of the first perfect nest of two or more scf.for loops that starts at `loop`, or
 * that `loop` holds and nothing else. `outer` gets what then stands in the place of `loop`.
 */
bool coalesce_loops(Op *loop, Op **outer, Diagnostic *why);
/* Moves an op into a new private function, named `name` unless that is taken, and calls that. */
bool outline_op(Op *op, const char *name, Op **function, Op **call, Diagnostic *why);
