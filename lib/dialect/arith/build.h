/* Building and recognising constants and arithmetic. */
#pragma once

#include "dialect/ops.h"

typedef enum {
    CMPI_EQ,
    CMPI_NE,
    CMPI_SLT,
    CMPI_SLE,
    CMPI_SGT,
    CMPI_SGE,
    CMPI_ULT,
    CMPI_ULE,
    CMPI_UGT,
    CMPI_UGE
} IntPredicate;

typedef enum {
    CMPF_FALSE,
    CMPF_OEQ,
    CMPF_OGT,
    CMPF_OGE,
    CMPF_OLT,
    CMPF_OLE,
    CMPF_ONE,
    CMPF_ORD,
    CMPF_UEQ,
    CMPF_UGT,
    CMPF_UGE,
    CMPF_ULT,
    CMPF_ULE,
    CMPF_UNE,
    CMPF_UNO,
    CMPF_TRUE
} FloatPredicate;

/* What a constant op gives, or NULL. */
Attr *constant_of(const Value *value);
bool is_constant_int(const Value *value, int64_t *number);
/* A constant scalar, or a vector that repeats one. */
bool is_uniform_constant(const Value *value, Bits *bits);

Value *build_constant(Builder *at, Attr *value);
/* A scalar, or a shaped value with `bits` in every element. */
Value *build_splat_constant(Builder *at, Type *type, Bits bits);
Value *build_zero(Builder *at, Type *type);
Value *build_index_constant(Builder *at, int64_t number);

/* The result has the type of the operands. */
Value *build_unary(Builder *at, OpKind kind, Value *a);
Value *build_binary(Builder *at, OpKind kind, Value *a, Value *b);
/* The result has `a`'s shape and this element type. */
Value *build_cast(Builder *at, OpKind kind, Value *a, Type *element);
/* The one op that converts between two different scalar types, or OP_KIND_COUNT. */
OpKind conversion_kind(Type *from, Type *to, bool is_unsigned);
Value *build_cmpi(Builder *at, IntPredicate predicate, Value *a, Value *b);
Value *build_cmpf(Builder *at, FloatPredicate predicate, Value *a, Value *b);
Value *build_select(Builder *at, Value *condition, Value *a, Value *b);
