/* The clean-up that follows every step, and its parts in full. Values stay exact. */
#pragma once

#include "dialect/ops.h"

/*
 * Folds, merges equal ops, inlines one-trip loops and erases dead code in one function. It leaves
 * what a step may have made on purpose: reshapes, pads, equal tensors, tagged and parallel loops.
 */
void simplify(Op *function);
/* Every fold, with dead code erased and equal constants merged. */
void fold_function(Op *function);
/* Merges the equal ops in `root`: pure ones, and reads that have no write between them. */
void merge_equal_ops(Op *root);

/* Inlines an scf or affine loop of one trip, or drops the one-trip dims of a parallel loop. */
bool inline_single_trip(Op *loop, Diagnostic *why);
void inline_single_trips(Op *function);

/* Replaces an scf.if by one of its branches, after an assertion that this is the one taken. */
bool assume_branch(Op *op, bool takes_else, Diagnostic *why);

/* Moves the pure ops that cannot trap out of the scf.for loops, but for tensors and regions. */
void hoist_invariants(Op *function);
/* Moves them all, out of every kind of loop that `root` is or holds. */
void hoist_all_invariants(Op *root);
/* `value` is defined outside `loop`, or by a few ops that `move_out_of_loop` can take there. */
bool can_leave_loop(const Value *value, const Op *loop);
void move_out_of_loop(Value *value, Op *loop);
/* Erases an allocation that nothing reads, with its views and writes. False if something may. */
bool erase_unread(Op *allocation);
