/* Making a structured op anew, on other operands or over other loops. */
#pragma once

#include "analysis/iteration.h"

/* Each loop is by itself the position in some dim, which gives it its extent. */
bool bounds_every_loop(AffineMaps maps, int num_loops);
AffineMaps maps_without(const Structured *s, int index);
/* Of a linalg.generic whose body does not read it. */
void drop_input(Op *op, int input);
/* The ops in the body but its yield, where one with regions counts as many. */
int body_cost(const Structured *s);
/*
 * Copies a body into the empty one at `at`, and returns what it yields. `point` gives the old loops
 * in terms of the `num_loops` new ones.
 */
Values copy_body(Builder *at, const Structured *s, Values arguments, Exprs point, int num_loops);
/* The same without a copy, from a linalg.generic that is about to be erased. */
Values take_body(Builder *at, const Structured *s, Values arguments, Exprs point, int num_loops);
