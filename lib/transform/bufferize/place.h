/* Where in a buffer a tensor lies: the slices and reshapes that lead to it from the whole. */
#pragma once

#include "analysis/slice.h"

typedef const struct PlaceData Place;

Place *whole_place(void);
/* `kept` are the dims of `slice` that the smaller tensor has. */
Place *sliced_place(Place *place, Slice slice, Ints kept);
/* The same elements, in row-major order, under other sizes. */
Place *reshaped_place(Place *place, Exprs from, Exprs to);

/* All of the buffer, in any shape. */
bool is_whole_place(Place *place);
/* How many views lead to it. The comparisons below take time in proportion. */
int place_depth(Place *place);

/* These compare places in one buffer, and hold only where that is proved. */
bool same_place(Place *a, Place *b);
bool places_disjoint(Place *a, Place *b);
bool place_covers(Place *outer, Place *inner);
