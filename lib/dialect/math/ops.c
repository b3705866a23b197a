/* The math dialect. */
#include "dialect/arith/rows.h"
#include "dialect/math/evaluate.h"

#define OP DEFINE_OP
#include "dialect/math/ops.def"
