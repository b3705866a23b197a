/* The meaning of float arithmetic, comparisons and conversions. */
#include "dialect/arith/evaluate.h"

#include <tgmath.h>

double float_maximum(double a, double b)
{
    if (a == b)
        return signbit(a) ? b : a;
    return a > b || isnan(a) ? a : b;
}

double float_minimum(double a, double b)
{
    return -float_maximum(-a, -b);
}

static double unless_nan(double number, double other)
{
    return isnan(number) ? other : number;
}

FLOAT_HOOK(evaluate_addf, 2, x[0] + x[1])
FLOAT_HOOK(evaluate_subf, 2, x[0] - x[1])
FLOAT_HOOK(evaluate_mulf, 2, x[0] * x[1])
FLOAT_HOOK(evaluate_divf, 2, x[0] / x[1])
FLOAT_HOOK(evaluate_remf, 2, fmod(x[0], x[1]))
FLOAT_HOOK(evaluate_maximumf, 2, float_maximum(x[0], x[1]))
FLOAT_HOOK(evaluate_minimumf, 2, float_minimum(x[0], x[1]))
FLOAT_HOOK(evaluate_maxnumf, 2, float_maximum(unless_nan(x[0], x[1]), unless_nan(x[1], x[0])))
FLOAT_HOOK(evaluate_minnumf, 2, float_minimum(unless_nan(x[0], x[1]), unless_nan(x[1], x[0])))
BITS_HOOK(evaluate_negf, operands[0] ^ sign_bit(type))

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static const unsigned char accepted_outcomes[] = {
    [CMPF_FALSE] = 0,
    [CMPF_OEQ] = EQUAL,
    [CMPF_OGT] = GREATER,
    [CMPF_OGE] = GREATER | EQUAL,
    [CMPF_OLT] = LESS,
    [CMPF_OLE] = LESS | EQUAL,
    [CMPF_ONE] = LESS | GREATER,
    [CMPF_ORD] = LESS | EQUAL | GREATER,
    [CMPF_UEQ] = UNORDERED | EQUAL,
    [CMPF_UGT] = UNORDERED | GREATER,
    [CMPF_UGE] = UNORDERED | GREATER | EQUAL,
    [CMPF_ULT] = UNORDERED | LESS,
    [CMPF_ULE] = UNORDERED | LESS | EQUAL,
    [CMPF_UNE] = UNORDERED | LESS | GREATER,
    [CMPF_UNO] = UNORDERED,
    [CMPF_TRUE] = UNORDERED | LESS | EQUAL | GREATER,
};

bool evaluate_cmpf(const Op *op, const Bits *operands, Bits *results)
{
    Type *type = operand_element(op, 0);
    double a = bits_to_double(type, operands[0]), b = bits_to_double(type, operands[1]);
    int outcome = a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED;
    results[0] = (accepted_outcomes[op_attr(op, "predicate")->bits] & outcome) != 0;
    return true;
}

/* Neighbouring floats have neighbouring bits, so the other modes are a step from the nearest. */
static Bits rounded(Type *type, double value, RoundingMode mode)
{
    Bits nearest = bits_from_double(type, value);
    if (mode == TO_NEAREST_EVEN || isnan(value) || bits_to_double(type, nearest) == value)
        return nearest;
    Bits inner = nearest - (fabs(bits_to_double(type, nearest)) > fabs(value)), outer = inner + 1;
    if (mode == TO_NEAREST_AWAY) {
        double middle = (bits_to_double(type, inner) + bits_to_double(type, outer)) / 2;
        return value == middle ? outer : nearest;
    }
    return mode == (value < 0 ? DOWNWARD : UPWARD) ? outer : inner;
}

static RoundingMode rounding_mode(const Op *op)
{
    Attr *mode = op_attr(op, "roundingmode");
    return mode ? (RoundingMode)mode->bits : TO_NEAREST_EVEN;
}

BITS_HOOK(evaluate_extf, bits_from_double(result_element(op), bits_to_double(type, operands[0])))
BITS_HOOK(evaluate_truncf,
          rounded(result_element(op), bits_to_double(type, operands[0]), rounding_mode(op)))

static Bits float_from_unsigned(Type *type, Bits magnitude)
{
    /* A double has 53 bits. Gathering the surplus into one keeps a second rounding right. */
    const Bits surplus = 0x7FF;
    if (type->kind != TYPE_F64 && magnitude >> 53 && magnitude & surplus)
        magnitude = (magnitude & ~surplus) | (surplus + 1);
    return bits_from_double(type, (double)magnitude);
}

static Bits float_from_signed(Type *type, int64_t value)
{
    return value < 0 ? float_from_unsigned(type, -(Bits)value) | sign_bit(type)
                     : float_from_unsigned(type, (Bits)value);
}

static Bits unsigned_from_float(Type *type, double value)
{
    if (value >= 2 * (double)sign_bit(type))
        return bits_from_int(type, -1);
    return value > 0 ? (Bits)value : 0;
}

static Bits signed_from_float(Type *type, double value)
{
    if (fabs(value) >= (double)sign_bit(type))
        return value < 0 ? sign_bit(type) : sign_bit(type) - 1;
    return isnan(value) ? 0 : bits_from_int(type, (int64_t)value);
}

BITS_HOOK(evaluate_sitofp, float_from_signed(result_element(op), bits_to_int(type, operands[0])))
BITS_HOOK(evaluate_fptosi, signed_from_float(result_element(op), bits_to_double(type, operands[0])))
BITS_HOOK(evaluate_fptoui,
          unsigned_from_float(result_element(op), bits_to_double(type, operands[0])))

bool evaluate_uitofp(const Op *op, const Bits *operands, Bits *results)
{
    results[0] = float_from_unsigned(result_element(op), operands[0]);
    return true;
}
