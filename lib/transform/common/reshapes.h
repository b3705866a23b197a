/* Building transposes and reshapes. An expand_shape and a collapse_shape undo each other. */
#pragma once

#include "analysis/index.h"
#include "dialect/tensor/shape.h"

/* One group for the dims of `value` from `first` on, and one for each dim before. */
DimGroups groups_from(int first, const Value *value);
/* `sizes` are those of the result. Both give `source` itself if no group has several dims. */
Value *build_expand_shape(Builder *at, Value *source, DimGroups groups, Exprs sizes);
/* Also of a memref whose groups are contiguous. */
Value *build_collapse_shape(Builder *at, Value *source, DimGroups groups);
/* A new tensor whose dim i is dim `order[i]` of `source`. */
Value *build_transposed_tensor(Builder *at, Value *source, Ints order);
