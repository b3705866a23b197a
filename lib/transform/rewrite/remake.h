/* Making a structured op again with other operands and maps, but the same body. */
#pragma once

#include "analysis/iteration.h"

/* Builds it before the old op. It keeps its name if that can have these maps. */
Op *build_remade(const Structured *s, Values operands, AffineMaps maps, LoopSet reductions);
/* The same over other loops, where `point` gives the old loops in terms of the new. */
Op *build_remade_at(const Structured *s, Values operands, AffineMaps maps, LoopSet reductions,
                    Exprs point);
/* Replaces the op by one that reads an input from elsewhere. */
Op *with_input(Op *op, int input, Value *value, AffineMap *map);
/* Replaces a linalg.generic by one that reads a value of its body from one more input. */
Op *read_instead(Op *op, Value *value, Value *input, AffineMap *map);
