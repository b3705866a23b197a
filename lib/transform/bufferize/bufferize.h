/*
 * From tensors to memrefs. An op updates its destination in place unless that is an argument, a
 * constant or a value that may still be read; each copy is noted with its reason.
 *
 * Tensor arguments and results become memrefs of the default layout. A function never writes such
 * an argument, and each such result is a new allocation that its caller frees.
 */
#pragma once

#include "dialect/ops.h"

/* Leaves dead views and foldable sizes for `simplify`. After a failure the module is unusable. */
bool bufferize_module(Op *module, Diagnostic *error);

/* A memref.alloc of `like`'s sizes and the default layout. */
Value *build_alloc_like(Builder *at, Value *like);
/* `sizes` has a value for each dynamic dim. */
Value *build_alloc(Builder *at, Type *type, Values sizes);
/* The sizes of a memref's dynamic dims. */
Values build_dynamic_sizes(Builder *at, Value *memref);
