/* The expansions behind `expand_composite_op`, and what they share. Each erases its op. */
#pragma once

#include "transform/common/build_index.h"
#include "transform/expand/expand.h"

void expand_generate(Op *op);
void expand_splat(Op *op);
void expand_concat(Op *op);
void expand_gather(Op *op);
void expand_scatter(Op *op);
void expand_winograd(Op *op);
/* An ELEMENTWISE op on ranked tensors, or a tensor.bitcast. */
void expand_elementwise(Op *op);
/* A linalg.pack or unpack. NULL, with nothing changed, unless its tiles are known to fit. */
Value *expand_by_tiles(Op *op);

void expand_affine_loop(Op *op);
/* An scf.parallel with results, as scf.for loops. */
void expand_parallel_reduction(Op *op);
void expand_affine_if(Op *op);
void expand_affine_access(Op *op);
void expand_linearize(Op *op);
void expand_delinearize(Op *op);
void expand_atomic_rmw(Op *op);
void expand_generic_atomic_rmw(Op *op);
void expand_dealloc(Op *op);

/* Replaces the op's one result, cast to its type, and returns the replacement. */
Value *replace_with_tensor(Op *op, Value *tensor);
/* The operands of a tensor.from_elements, inserted one by one into `tensor`. */
Value *build_inserted_elements(Op *op, Value *tensor);
/* A linalg.transpose, or a linalg.copy if no dim moves. */
Value *build_permuted(Builder *at, Value *source, Value *into, Ints permutation);
/* The same bits as another scalar type of the same width. */
Value *build_reinterpreted(Builder *at, Value *scalar, Type *type);
/* These two also take the signed and unsigned integer types, which arith does not. */
Value *build_any_constant(Builder *at, Type *type, Bits bits);
Value *build_any_binary(Builder *at, OpKind kind, Value *a, Value *b);
/* A signed integer or an index, as an index. */
Expr *build_index_of_integer(Builder *at, Value *integer);
/* `condition` and `other`, where a NULL `condition` is true. */
Value *build_both(Builder *at, Value *condition, Value *other);
