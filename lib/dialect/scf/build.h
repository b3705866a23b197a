/* Building and taking apart scf.for and scf.if. */
#pragma once

#include "dialect/ops.h"

/* The operands before the inits: lower bound, upper bound, step. */
enum { FOR_BOUNDS = 3 };

static inline Value *for_lower(const Op *loop)
{
    return operand(loop, 0);
}
static inline Value *for_upper(const Op *loop)
{
    return operand(loop, 1);
}
static inline Value *for_step(const Op *loop)
{
    return operand(loop, 2);
}
static inline Value *for_index(const Op *loop)
{
    return op_body(loop)->arguments.at[0];
}
static inline Value *for_init(const Op *loop, int i)
{
    return operand(loop, FOR_BOUNDS + i);
}
static inline Value *for_carried(const Op *loop, int i)
{
    return op_body(loop)->arguments.at[1 + i];
}
static inline Value *for_yielded(const Op *loop, int i)
{
    return operand(op_body(loop)->last, i);
}

Values for_inits(const Op *loop);
Values for_carried_values(const Op *loop);
/* The scf.for whose index is `value`, or NULL. */
Op *loop_of_index(const Value *value);
/* The scf.for that carries `value` as an iter_arg, or NULL. */
Op *loop_of_carried(const Value *value);

/* The body is empty: finish it with `build_yield`. Carried values are named after the inits. */
Op *build_for(Builder *at, Value *lower, Value *upper, Value *step, Values inits);
/* Both blocks are empty: finish each with `build_yield`. */
Op *build_if(Builder *at, Value *condition, Types results);
Op *build_yield(Builder *at, Values values);

/* Replaces the loop by one that also carries `inits`, unchanged until its yield is edited. */
Op *for_with_more(Op *loop, Values inits);
/* Replaces the loop by one without the marked values, of which only the yield may use any. */
Op *for_without(Op *loop, Ints dropped);
