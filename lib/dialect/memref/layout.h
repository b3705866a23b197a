/* The types that views of a memref must have. Each source is ranked and has strides. */
#pragma once

#include "dialect/tensor/shape.h"

typedef struct {
    Ints strides;
    int64_t offset;
} Layout;

/* What the type of a view may assume. False for a layout map that is not strided. */
bool find_layout(Type *memref, Layout *layout);

/* Offsets, sizes and strides are constants or DYNAMIC. The result has only the dims `kept`. */
Type *subview_type(Type *source, Ints offsets, Ints sizes, Ints strides, Ints kept);
/* The dims of its source that a memref.subview keeps. False if its type fits no choice of them. */
bool find_subview_dims(const Op *subview, Ints *kept);
/* Dim i of the result is dim `permutation[i]` of the source. */
Type *transposed_type(Type *source, Ints permutation);

/* These two take tensors as well. */
Type *expanded_type(Type *source, DimGroups groups, Ints shape);
/* NULL if the strides show that a group is not contiguous. */
Type *collapsed_type(Type *source, DimGroups groups);

/* The layout is the default one, or a map or the one stride that spells it out. */
bool has_identity_layout(Type *memref);
