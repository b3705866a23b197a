/* Partial results of a reduction: a tensor like its init, with further dims from `position` on. */
#pragma once

#include "analysis/index.h"

/* A fill of a tensor.empty with the combiner's identity. */
Value *build_identities(Builder *at, Value *init, int position, Exprs further, OpKind combiner);
/* A linalg.reduce of the further dims into `init`. */
Op *build_merge(Builder *at, Value *partial, int position, Value *init, OpKind combiner);
