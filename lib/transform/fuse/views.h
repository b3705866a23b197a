/* Reshapes, slices and concatenations of static tensors, which only say where elements lie. */
#pragma once

#include "dialect/ops.h"

/* Static, not empty, and without an encoding. */
bool is_plain_tensor(const Value *value);
/* What a chain of reshapes starts from. */
Value *unreshaped(Value *value);
/* The uses of a tensor and of its reshapes, other than reshapes. */
int live_uses(const Value *value);

/* Lets each operand skip the reshapes that it has no need of. Returns whether any did. */
bool shorten_operands(Op *op);
/*
 * Takes a tensor.extract_slice before the reshapes and transposes that it reads through. False if
 * there are none. `transposes` gets the smaller ones that this makes, first to last.
 */
bool slice_earlier(Op *slice, Ops *transposes);
/* Joins the parts of a tensor.concat without their dims of size 1. False if they have none. */
bool concat_without_unit_dims(Op *concat);
