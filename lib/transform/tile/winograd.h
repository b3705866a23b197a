/* Tiles of the Winograd transforms, whose loops are the dims of the transformed tensor. */
#pragma once

#include "analysis/slice.h"
#include "dialect/linalg/winograd.h"

/* The part of an operand that belongs to `box` of the transformed one, which has all its points. */
Slice winograd_slice(const Op *op, int index, Slice box);
/* The reverse for the result of an output transform, if `slice` holds whole patches. */
Slice winograd_output_box(const Op *op, Slice slice);
/* Asserts before the op that its dynamic sizes fit each other. */
void build_winograd_checks(Op *op);
