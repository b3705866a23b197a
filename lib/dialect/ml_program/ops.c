#include "dialect/ops.h"

#define OP DEFINE_OP
#include "dialect/ml_program/ops.def"
