/* Taking out of loops the memory traffic that every trip repeats, and announcing the rest. */
#pragma once

#include "transform/step.h"

typedef enum {
    HOIST_MEMREFS,    /* transfers on memrefs */
    HOIST_TENSORS,    /* transfers and slices on tensors */
    HOIST_BROADCASTS, /* a carried vector that is rebuilt from a part of itself */
} Hoisting;

/*
 * Works on each scf.for that `root` is or holds, from the inside out; those loops are replaced.
 * A loop that may not run goes under an scf.if where that matters. Notes why something stays, and
 * refuses if nothing moved.
 */
bool hoist_from_loops(Op *root, Hoisting what, Diagnostic *why);

/*
 * A read and a write of the same place on every trip become a loop-carried vector, and a sum
 * across the lanes on every trip becomes one after the loop. Simplifies the function.
 */
void hoist_accumulators(const Context *context, Op *function);

/* Prefetches what an scf.for reads `distance` trips on; UNSET picks it by the stride. */
bool prefetch_reads(Op *loop, int64_t distance, Diagnostic *why);
/* While a function's loops reuse one block of a large constant, they prefetch the next. */
bool prefetch_weights(const Context *context, Op *function, Diagnostic *why);
/* While a function's loops pass over a block of rows again, they prefetch the next. */
bool prefetch_rows(const Context *context, Op *function, Diagnostic *why);
/* Marks the stores that move along a buffer which the scf.for does not read. */
bool mark_streaming_stores(Op *loop, Diagnostic *why);
/* Moves allocations out of scf.for loops, and their deallocs after them. False if none moved. */
bool hoist_allocations(Op *root);
