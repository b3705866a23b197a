/* Laying open, as structured ops, the elementwise work that a front end has written otherwise. */
#pragma once

#include "transform/common/symbols.h"
#include "transform/step.h"

/* Replaces a func.call by a copy of its callee's body. */
bool inline_call(const Symbols *symbols, Op *call, Diagnostic *why);
/* The callee is private and short, and only maps tensors elementwise: fusion would take it in. */
bool calls_elementwise_function(const Symbols *symbols, const Op *call);
/* Replaces an arith or math op on tensors by a linalg.generic. */
bool convert_tensor_arithmetic(Op *op, Diagnostic *why);
