/* The arithmetic of constant evaluation, a row of elements at a time. Each fails on a NaN. */
#pragma once

#include "analysis/iteration.h"
#include "transform/common/strided.h"

enum { MOST_SCALAR_OPERANDS = 3 };

/* An op with an `evaluate` hook, on one element. It also fails on undefined behaviour. */
bool evaluate_element(const Op *op, const Bits *operands, Bits *results);

/* What a scalar from outside a body holds, or NULL. */
typedef Attr *OuterConstant(void *context, Value *value);

/* Runs a body at every point of `extents`, on a view from the loops per operand. */
bool evaluate_points(const Structured *s, Strided *views, Ints extents, OuterConstant *outer,
                     void *context);
/* Fills `made` with the result of a linalg.winograd_filter_transform. */
bool evaluate_winograd_filter(const Op *op, Strided filter, Strided made);
