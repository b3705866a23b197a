/* Folds of ELEMENTWISE ops. None changes a result, of floats or of integers. */
#pragma once

#include "dialect/ops.h"

typedef Value *Fold(Builder *at, Op *op);

/* Evaluates an op whose operands are all scalar or splat constants. The others do this first. */
Fold fold_constants;
/* Identities such as x + 0, x * 0 and min(x, x), for arith and index alike. */
Fold fold_integer_binary;
Fold fold_int_comparison;
Fold fold_select;
/* A cast that undoes another, or changes nothing. */
Fold fold_cast;

/* The value is a constant scalar, or a constant with these bits in every element. */
bool is_splat_constant(const Value *value, Bits *bits);
