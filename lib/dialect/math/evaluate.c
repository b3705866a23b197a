#include "dialect/math/evaluate.h"

#include <tgmath.h>

#define LIBM_HOOK(FUNCTION) FLOAT_HOOK(evaluate_##FUNCTION, 1, FUNCTION(x[0]))

LIBM_HOOK(ceil)
LIBM_HOOK(floor)
LIBM_HOOK(round)
LIBM_HOOK(trunc)
LIBM_HOOK(sqrt)
LIBM_HOOK(cbrt)
LIBM_HOOK(exp)
LIBM_HOOK(exp2)
LIBM_HOOK(expm1)
LIBM_HOOK(erf)
LIBM_HOOK(erfc)
LIBM_HOOK(log)
LIBM_HOOK(log2)
LIBM_HOOK(log10)
LIBM_HOOK(log1p)
LIBM_HOOK(sin)
LIBM_HOOK(cos)
LIBM_HOOK(tan)
LIBM_HOOK(asin)
LIBM_HOOK(acos)
LIBM_HOOK(atan)
LIBM_HOOK(sinh)
LIBM_HOOK(cosh)
LIBM_HOOK(tanh)
LIBM_HOOK(asinh)
LIBM_HOOK(acosh)
LIBM_HOOK(atanh)
FLOAT_HOOK(evaluate_roundeven, 1, nearbyint(x[0]))
FLOAT_HOOK(evaluate_rsqrt, 1, 1 / sqrt(x[0]))
FLOAT_HOOK(evaluate_atan2, 2, atan2(x[0], x[1]))
FLOAT_HOOK(evaluate_powf, 2, pow(x[0], x[1]))
FLOAT_HOOK(evaluate_fma, 3, fma(x[0], x[1], x[2]))
FLOAT_HOOK(evaluate_clampf, 3, float_maximum(float_minimum(x[0], x[2]), x[1]))

/* Multiplies by squaring, in the type of `base`, as LLVM's powi does. */
#define POWER_BY_SQUARING(NAME, T)                                                                 \
    static T NAME(T base, int64_t exponent)                                                        \
    {                                                                                              \
        T power = 1;                                                                               \
        for (int64_t rest = exponent; rest; rest /= 2, base *= base)                               \
            if (rest % 2)                                                                          \
                power *= base;                                                                     \
        return exponent < 0 ? 1 / power : power;                                                   \
    }

POWER_BY_SQUARING(single_power, float)
POWER_BY_SQUARING(double_power, double)
POWER_BY_SQUARING(integer_power, Bits)

bool evaluate_fpowi(const Op *op, const Bits *operands, Bits *results)
{
    Type *type = result_element(op);
    int64_t exponent = bits_to_int(operand_element(op, 1), operands[1]);
    results[0] =
        type->kind == TYPE_F64
            ? bits_from_double(type, double_power(bits_to_double(type, operands[0]), exponent))
            : from_single(type, single_power(to_single(type, operands[0]), exponent));
    return true;
}

bool evaluate_ipowi(const Op *op, const Bits *operands, Bits *results)
{
    Type *type = result_element(op);
    int64_t base = bits_to_int(type, operands[0]), exponent = bits_to_int(type, operands[1]);
    if (exponent < 0 && base == 0)
        return false;
    /* The reciprocal of anything but 1 and -1 truncates to 0. */
    if (exponent < 0 && base != 1 && base != -1)
        results[0] = 0;
    else
        results[0] = bits_from_int(type, (int64_t)integer_power((Bits)base, exponent & INT64_MAX));
    return true;
}

bool evaluate_sincos(const Op *op, const Bits *operands, Bits *results)
{
    Bits angle = operands[0];
    return evaluate_sin(op, &angle, &results[0]) && evaluate_cos(op, &angle, &results[1]);
}

static Bits magnitude(Type *type, Bits bits)
{
    return bits & ~sign_bit(type);
}

static bool is_normal(Type *type, Bits bits)
{
    Bits exponent_field = bits_from_double(type, INFINITY), exponent = bits & exponent_field;
    return exponent != 0 && exponent != exponent_field;
}

BITS_HOOK(evaluate_absf, magnitude(type, operands[0]))
BITS_HOOK(evaluate_copysign, magnitude(type, operands[0]) | (operands[1] & sign_bit(type)))
BITS_HOOK(evaluate_isfinite, isfinite(bits_to_double(type, operands[0])) != 0)
BITS_HOOK(evaluate_isinf, isinf(bits_to_double(type, operands[0])) != 0)
BITS_HOOK(evaluate_isnan, isnan(bits_to_double(type, operands[0])) != 0)
BITS_HOOK(evaluate_isnormal, is_normal(type, operands[0]))

static Bits absolute(Type *type, Bits bits)
{
    return bits & sign_bit(type) ? bits_from_int(type, (int64_t)-bits) : bits;
}

static Bits leading_zeros(Type *type, Bits bits)
{
    return (Bits)(bits ? __builtin_clzll(bits) - (64 - type->width) : type->width);
}

BITS_HOOK(evaluate_absi, absolute(type, operands[0]))
BITS_HOOK(evaluate_ctlz, leading_zeros(type, operands[0]))
BITS_HOOK(evaluate_cttz, (Bits)(operands[0] ? __builtin_ctzll(operands[0]) : type->width))

bool evaluate_ctpop(const Op *op, const Bits *operands, Bits *results)
{
    (void)op;
    results[0] = (Bits)__builtin_popcountll(operands[0]);
    return true;
}
