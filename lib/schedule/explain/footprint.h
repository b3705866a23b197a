/* How many bytes a loop touches: each access is a box in a buffer, swept by the loops round it. */
#pragma once

#include "analysis/numbers.h"

typedef struct Access Access;

typedef struct {
    Numbers *numbers;
    Counters counters; /* of the loops that are open, outermost first */
    VEC(Access *) accesses;
    Map first_versions; /* from a value to the earliest one with the same memory and shape */
} Footprints;

/* Binds the index to its first value until the matching `close_counter`. */
void open_counter(Footprints *self, Counter counter);
void close_counter(Footprints *self);
/* Records what the op itself reads and writes. */
void add_accesses(Footprints *self, Op *op);
/*
 * Of the accesses from `first` on, while all but the outermost `depth` counters run. Negative if a
 * size or a trip count is not known.
 */
double footprint_bytes(const Footprints *self, int first, int depth);
