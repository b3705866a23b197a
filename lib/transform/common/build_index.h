/* Turns expressions and slices back into ops. */
#pragma once

#include "analysis/slice.h"
#include "dialect/arith/build.h"

/* A constant, an existing value, a dim op, or an affine.apply, min or max. */
Value *build_index(Builder *at, Expr *expr);
Values build_indices(Builder *at, Exprs exprs);
Value *build_index_comparison(Builder *at, IntPredicate predicate, Expr *a, Expr *b);
/* Splits sizes the way ops store them: constants or DYNAMIC, and a value for each DYNAMIC. */
Ints build_mixed(Builder *at, Exprs exprs, Values *dynamic);

Value *build_empty(Builder *at, Exprs sizes, Type *element);
/* A tensor.cast or memref.cast, unless the type is already right. */
Value *build_shaped_cast(Builder *at, Value *source, Type *type);
/* A tensor.extract_slice or memref.subview of the same rank; `source` itself if it is all of it. */
Value *build_slice(Builder *at, Value *source, Slice slice);
/* The same, keeping only the dims `kept`; the others have size 1. */
Value *build_reduced_slice(Builder *at, Value *source, Slice slice, Ints kept);
/* `part` may lack dims of size 1. */
Value *build_insert_slice(Builder *at, Value *part, Value *into, Slice slice);
/* Fills an empty list with the operands of such an op, and returns its attributes. */
Attr *build_insertion_operands(Builder *at, Value *part, Value *into, Slice slice,
                               Values *operands);
/* One element of a tensor or memref. Storing gives the new tensor, or NULL for a memref. */
Value *build_load(Builder *at, Value *source, Values indices);
Value *build_store(Builder *at, Value *element, Value *into, Values indices);
