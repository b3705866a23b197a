/*
 * What each scalar op means: the one definition behind the interpreter and constant folding.
 *
 * Where MLIR gives poison these give a value, which the generated C gives too: a shift by the
 * width or more gives 0 or the sign, the most negative integer divided by -1 wraps, and a float
 * that an integer cannot hold saturates, with 0 for NaN. Dividing by zero fails.
 */
#pragma once

#include "dialect/arith/build.h"

typedef bool Evaluate(const Op *op, const Bits *operands, Bits *results);

Evaluate evaluate_addi, evaluate_subi, evaluate_muli, evaluate_andi, evaluate_ori, evaluate_xori;
Evaluate evaluate_maxsi, evaluate_maxui, evaluate_minsi, evaluate_minui;
Evaluate evaluate_shli, evaluate_shrsi, evaluate_shrui;
Evaluate evaluate_divsi, evaluate_divui, evaluate_remsi, evaluate_remui;
Evaluate evaluate_ceildivsi, evaluate_ceildivui, evaluate_floordivsi;
Evaluate evaluate_addui_extended, evaluate_mulsi_extended, evaluate_mului_extended;
Evaluate evaluate_addf, evaluate_subf, evaluate_mulf, evaluate_divf, evaluate_remf, evaluate_negf;
Evaluate evaluate_maximumf, evaluate_minimumf, evaluate_maxnumf, evaluate_minnumf;
Evaluate evaluate_cmpi, evaluate_cmpf, evaluate_select;
Evaluate evaluate_signed_cast, evaluate_unsigned_cast, evaluate_extf, evaluate_truncf;
Evaluate evaluate_sitofp, evaluate_uitofp, evaluate_fptosi, evaluate_fptoui;

/* The values of arith.truncf's `roundingmode`. */
typedef enum {
    TO_NEAREST_EVEN,
    DOWNWARD,
    UPWARD,
    TOWARD_ZERO,
    TO_NEAREST_AWAY,
} RoundingMode;

/* NaN if either is, and -0.0 is below +0.0. */
double float_maximum(double a, double b);
double float_minimum(double a, double b);

/* The rest is for defining hooks. */

static inline Type *operand_element(const Op *op, int index)
{
    return element_of(operand(op, index)->type);
}

static inline Type *result_element(const Op *op)
{
    return element_of(result(op, 0)->type);
}

static inline Bits sign_bit(Type *type)
{
    return (Bits)1 << (type->width - 1);
}

typedef union {
    float value;
    uint32_t bits;
} FloatBits;

/* f16 and bf16 compute in f32 and round once. */
static inline float to_single(Type *type, Bits bits)
{
    return type->kind == TYPE_F32 ? (FloatBits){.bits = (uint32_t)bits}.value
                                  : (float)bits_to_double(type, bits);
}

static inline Bits from_single(Type *type, float value)
{
    return type->kind == TYPE_F32 ? (FloatBits){.value = value}.bits
                                  : bits_from_double(type, value);
}

/* `EXPRESSION` is over the operands x[0..ARITY), as floats or doubles: <tgmath.h> follows suit. */
#define FLOAT_HOOK(NAME, ARITY, EXPRESSION)                                                        \
    bool NAME(const Op *op, const Bits *operands, Bits *results)                                   \
    {                                                                                              \
        Type *type = result_element(op);                                                           \
        if (type->kind == TYPE_F64) {                                                              \
            double x[ARITY];                                                                       \
            for (int i = 0; i < (ARITY); i++)                                                      \
                x[i] = bits_to_double(type, operands[i]);                                          \
            results[0] = bits_from_double(type, EXPRESSION);                                       \
        } else {                                                                                   \
            float x[ARITY];                                                                        \
            for (int i = 0; i < (ARITY); i++)                                                      \
                x[i] = to_single(type, operands[i]);                                               \
            results[0] = from_single(type, (float)(EXPRESSION));                                   \
        }                                                                                          \
        return true;                                                                               \
    }

/* `EXPRESSION` is over `operands` and their element type `type`. */
#define BITS_HOOK(NAME, EXPRESSION)                                                                \
    bool NAME(const Op *op, const Bits *operands, Bits *results)                                   \
    {                                                                                              \
        Type *type = operand_element(op, 0);                                                       \
        results[0] = (EXPRESSION);                                                                 \
        return true;                                                                               \
    }
