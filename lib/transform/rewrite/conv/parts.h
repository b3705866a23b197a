/* What the rewrites of convolutions share. */
#pragma once

#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"
#include "transform/rewrite/conv/conv.h"

/* A convolution, not a pooling, on tensors. */
bool match_tensor_convolution(Op *op, Convolution *conv, Diagnostic *why);
/* The body may move to other loops. */
bool ignores_loop_indices(const Structured *s, Diagnostic *why);

/* A linalg.generic with the body and the tag of `s`. The init is the last operand. */
Op *build_with_body(Builder *at, const Structured *s, Values operands, AffineMaps maps,
                    LoopSet reductions);
/* A new tensor of `sizes` whose element i is `source[map(i)]`, converted to `element`. */
Value *build_gathered(Builder *at, Value *source, AffineMap *map, Exprs sizes, Type *element);
/* Dim i is dim `order[i]` of `source`. Folded if that is a constant. */
Value *build_rearranged(Builder *at, Value *source, Ints order, Type *element);
/* If `init` is filled with one value, a tensor of `sizes` that is too; else NULL. */
Value *build_fill_like(Builder *at, Value *init, Exprs sizes);
/* A named op stays one if the new form has a name. */
Op *named_if(const Context *context, bool was_named, Op *generic);
