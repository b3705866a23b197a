/* Building scf.forall and scf.parallel. */
#pragma once

#include "analysis/slice.h"

/*
 * From 0 to each count. The body's arguments are the indices, then the shared outputs, and it
 * has its terminator. `mapping` may be NULL.
 */
Op *build_forall(Builder *at, Exprs counts, Values outputs, Attr *mapping);
Value *forall_shared(const Op *forall, int output);
/* Replaces the loop by one that also shares `outputs`, to which nothing is written yet. */
Op *forall_with_more(Op *forall, Values outputs);
/* Replaces the loop by one without an output to which nothing is written. */
Op *forall_without(Op *forall, int output);
/* Makes each worker put `part`, which may lack dims of size 1, into a shared output. */
void build_parallel_insert(Op *forall, Value *part, int output, Slice slice);
/* Without results. The body has its terminator. */
Op *build_parallel(Builder *at, Exprs lower, Exprs upper, Exprs steps);
/* Of an scf.forall, or of an scf.for. */
int index_count(const Op *loop);
