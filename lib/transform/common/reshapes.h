/* Building the reshapes of tensors. Each gives `source` itself if the rank stays the same. */
#pragma once

#include "analysis/index.h"
#include "dialect/tensor/shape.h"

Value *build_collapse_shape(Builder *at, Value *source, DimGroups groups);
/* `sizes` are those of the result. */
Value *build_expand_shape(Builder *at, Value *source, DimGroups groups, Exprs sizes);
