/* Folds of the vector ops that only move elements about. */
#pragma once

#include "dialect/arith/fold.h"

Fold fold_vector_broadcast, fold_vector_transpose, fold_shape_cast;
Fold fold_vector_extract, fold_vector_insert, fold_strided_extract, fold_strided_insert;
