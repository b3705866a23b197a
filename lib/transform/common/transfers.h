/* Comparing vector transfers, for forwarding and hoisting them. */
#pragma once

#include "analysis/slice.h"
#include "dialect/vector/build.h"

/* A mask is laid out like the base, so it matches the vector only if the dims are in order. */
bool keeps_dim_order(AffineMap *map);
/* Lane for lane the same places, in bounds, whatever their bases. */
bool touch_same_elements(const Transfer *a, const Transfer *b);
/*
 * The box of the base that holds all that the transfer touches. Its size along a scalable dim can
 * be compared, but not built.
 */
Slice transfer_footprint(const Transfer *transfer);
/* What `read` gives where memory holds `stored`: that, but the padding under its mask. */
Value *build_as_read(Builder *at, const Transfer *read, Value *stored);

/* Elements that are neighbours in the last dim are neighbours in memory, as far as can be seen. */
bool has_dense_rows(const Value *base);
/* The base's dim that the lanes run along, or -1 if they all hold one element. */
int lane_dim(const Transfer *transfer);
bool is_contiguous(const Transfer *transfer);
/* It is marked or proved to be in bounds along this dim. */
bool stays_inside(const Transfer *transfer, int vector_dim);
/* The indices of the element at these offsets into the vector. */
Values build_shifted_indices(Builder *at, const Transfer *transfer, Exprs offsets);
