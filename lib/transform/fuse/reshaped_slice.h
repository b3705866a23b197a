/* Computing a slice of an expand_shape or collapse_shape from slices of its source. */
#pragma once

#include "analysis/slice.h"

/*
 * Whether it can be done. `cover` gets a slice of the source that cuts every dim that those do.
 * `is_exact` says that it is the one slice needed; else a loop takes the source row by row.
 */
bool find_source_slice(const Op *reshape, Slice slice, Slice *cover, bool *is_exact);

/* Builds the tensor that a slice of the source holds. */
typedef Value *SliceBuilder(Builder *at, Slice slice, void *context);

Value *build_reshaped_slice(Builder *at, const Op *reshape, Slice slice, SliceBuilder *build_part,
                            void *context);
