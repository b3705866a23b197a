/* Comparing vector transfers, for forwarding and hoisting them. */
#pragma once

#include "analysis/slice.h"
#include "dialect/vector/build.h"

/* A mask is laid out like the base, so it matches the vector only if the dims are in order. */
bool keeps_dim_order(AffineMap *map);
/* Lane for lane the same places, in bounds, whatever their bases. */
bool touch_same_elements(const Transfer *a, const Transfer *b);
/* The box of the base that holds all that the transfer touches. */
Slice transfer_footprint(const Transfer *transfer);
/* What `read` gives where memory holds `stored`: that, but the padding under its mask. */
Value *build_as_read(Builder *at, const Transfer *read, Value *stored);
