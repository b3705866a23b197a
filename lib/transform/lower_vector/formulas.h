/* The scalar f32 functions of share/math, inlined at the length of their arguments. */
#pragma once

#include "transform/lower_vector/pieces.h"

bool has_formula(const char *name);
/* The arguments are all f32, or all vectors of it that fit a register. */
Values build_formula(const Lowering *self, Builder *at, const char *name, Values arguments);
