/* Building tensor.expand_shape and tensor.collapse_shape. Each undoes the other where it can. */
#pragma once

#include "analysis/index.h"
#include "dialect/tensor/shape.h"

/* `sizes` are those of the result. Both give `source` itself if no group has several dims. */
Value *build_expand_shape(Builder *at, Value *source, DimGroups groups, Exprs sizes);
/* Also of a memref whose groups are contiguous. */
Value *build_collapse_shape(Builder *at, Value *source, DimGroups groups);
