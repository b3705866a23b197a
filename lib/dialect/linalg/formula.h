/* Turns a formula of share/linalg/bodies.txt into scalar ops, for given element types. */
#pragma once

#include "dialect/ops.h"

/* The kinds of linalg.elementwise, from 0; NULL after the last. */
const char *function_name(int index);
/* How many inputs a kind of linalg.elementwise takes; 0 if it is not one. */
int function_arity(const char *name);
/* "add(a,b)" for "add". */
const char *function_formula(const char *name);

/*
 * A block in no region, with an argument per operand of `op`, that yields the formula's value.
 * NULL if the formula has no meaning for these element types.
 */
Block *build_formula_body(const Op *op, const char *formula, Diagnostic *error);
/* Whether two such blocks yield the same expression of their arguments. */
bool same_formula(const Block *a, const Block *b);
