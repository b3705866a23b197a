/* Prefetching one block of a tensor, a little on each trip of loops that work on another. */
#pragma once

#include "transform/hoist/hoister.h"

/* A nest of loops with constant bounds round a read. */
typedef struct {
    Op *read;
    Value *tensor;
    Expr *start;    /* of the block that it reads, in elements */
    int64_t size;   /* of the block */
    Op *outermost;  /* of the loops */
    Expr *progress; /* counts the trips of the innermost loop, */
    int64_t trips;  /* up to this */
} Sweep;
typedef VEC(Sweep) Sweeps;

/* With no loops yet. The transfer reads a tensor of static shape. */
Sweep sweep_of(Op *read);
/* The number of trips of an scf.for with constant bounds; 0 for anything else. */
int64_t static_trips(const Op *loop);
/* Takes in the next loop outward. */
void add_loop(Sweep *sweep, Op *loop);
/* A constant or an argument as one row of memory. `buffers` starts out empty. */
Value *flat_buffer(Map *buffers, Value *tensor);
/* During `now`, fetches the block of `next` that starts at `start`. */
void prefetch_block(Map *buffers, const Sweep *now, const Sweep *next, Expr *start,
                    Locality locality);
