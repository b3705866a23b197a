/* A strided box in a tensor or memref, as the slice and subview ops describe one. */
#pragma once

#include "analysis/index.h"

typedef struct {
    Exprs offsets, sizes, strides; /* per dim of the whole */
} Slice;

/* Of an extract_slice, insert_slice, parallel_insert_slice, subview or reinterpret_cast. */
Slice slice_of(const Op *op);
/* With unit strides. */
Slice slice_at(Exprs offsets, Exprs sizes);
Slice whole_slice(Value *shaped);
Slice slice_copy(Slice slice);
bool slices_equal(Slice a, Slice b);
bool has_unit_strides(Slice slice);
/* Along `dim` it is proved to run forwards, within [0, extent). */
bool slice_fits(Slice slice, int dim, Expr *extent);
/* Proved to share no element. */
bool slices_disjoint(Slice a, Slice b);
/* `inner` of the slice `outer`, as a slice of the whole. They have the same rank. */
Slice slice_compose(Slice outer, Slice inner);
/* The dims of the whole that a slice op's smaller type keeps: it may drop some of size 1. */
Ints kept_dims(const Op *op);
