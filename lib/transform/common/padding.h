/* Building tensor.pad, and the fills that it stands for. */
#pragma once

#include "analysis/slice.h"

/* The result has the static ones of `sizes`. */
Op *build_pad(Builder *at, Value *source, Exprs low, Exprs high, Exprs sizes, Value *padding);
/* Fills each element of `whole` outside `interior` once. Gives the new tensor, or the memref. */
Value *build_border(Builder *at, Value *whole, Slice interior, Value *padding);
