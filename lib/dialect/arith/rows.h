/* Pieces of rows that the dialects of scalar arithmetic share. */
#pragma once

#include "dialect/arith/evaluate.h"
#include "dialect/arith/fold.h"
#include "ir/syntax/format.h"

#define INTEGERS "like<signless|index>"
#define FLOATS "like<float>"

#define FASTMATH_FLAGS "flags(arith.fastmath: none|reassoc|nnan|ninf|nsz|arcp|contract|afn|fast)"
#define FASTMATH "fastmath:" FASTMATH_FLAGS "=none"
#define FASTMATH_FORMAT " (`fastmath` `` $fastmath^)?"
#define INT_PREDICATES "eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge"

/* Operands and a result, all of one type. `FLAGS` is the format of what may follow the operands. */
#define UNARY(CLASS, FLAGS)                                                                        \
    .operands = "operand:" CLASS, .results = "result=operand",                                     \
    .format = "$operand" FLAGS " attr-dict `:` type($operand)"
#define BINARY(CLASS, FLAGS)                                                                       \
    .operands = "lhs:" CLASS ", rhs=lhs", .results = "result=lhs",                                 \
    .format = "$lhs `,` $rhs" FLAGS " attr-dict `:` type($lhs)"
#define TERNARY(CLASS, FLAGS)                                                                      \
    .operands = "a:" CLASS ", b=a, c=a", .results = "result=a",                                    \
    .format = "$a `,` $b `,` $c" FLAGS " attr-dict `:` type($a)"
#define CAST(FROM, TO, FLAGS)                                                                      \
    .operands = "in:" FROM, .results = "out:" TO,                                                  \
    .format = "$in" FLAGS " attr-dict `:` type($in) `to` type($out)"

/* Every operand has the shape of the first result, and is a scalar, vector or tensor as that is. */
bool verify_same_shapes(Op *op, Diagnostic *error);
/* From index to an integer, or back. */
bool verify_index_cast(Op *op, Diagnostic *error);
/* Of an arith op with two operands. */
bool takes_floats(OpKind kind);
