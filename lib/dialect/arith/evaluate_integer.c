/* The meaning of integer arithmetic, comparisons and casts, at any width from 1 to 64. */
#include "dialect/arith/evaluate.h"

static Bits wrapped(Type *type, Bits bits)
{
    return bits & (UINT64_MAX >> (64 - type->width));
}

static bool is_negative(Type *type, Bits a)
{
    return (a & sign_bit(type)) != 0;
}

/* Flipping the sign bit turns the signed order into the unsigned one. */
static bool signed_less(Type *type, Bits a, Bits b)
{
    return (a ^ sign_bit(type)) < (b ^ sign_bit(type));
}

static Bits shift_left(Type *type, Bits a, Bits count)
{
    return count < (Bits)type->width ? a << count : 0;
}

static Bits shift_right(Type *type, Bits a, Bits count)
{
    return count < (Bits)type->width ? a >> count : 0;
}

static Bits shift_right_signed(Type *type, Bits a, Bits count)
{
    Bits fill = is_negative(type, a) ? wrapped(type, UINT64_MAX) : 0;
    return shift_right(type, a ^ fill, count) ^ fill;
}

static Bits quotient(Type *type, Bits a, Bits b)
{
    int64_t divisor = bits_to_int(type, b);
    return divisor == -1 ? -a : (Bits)(bits_to_int(type, a) / divisor);
}

static Bits remainder_of(Type *type, Bits a, Bits b)
{
    return wrapped(type, a - quotient(type, a, b) * b);
}

static Bits ceiling_quotient(Type *type, Bits a, Bits b)
{
    return quotient(type, a, b) + (remainder_of(type, a, b) && !is_negative(type, a ^ b));
}

static Bits floor_quotient(Type *type, Bits a, Bits b)
{
    return quotient(type, a, b) - (remainder_of(type, a, b) && is_negative(type, a ^ b));
}

#define BINARY_HOOK(NAME, DEFINED, EXPRESSION)                                                     \
    bool NAME(const Op *op, const Bits *operands, Bits *results)                                   \
    {                                                                                              \
        Type *type = result_element(op);                                                           \
        Bits a = operands[0], b = operands[1];                                                     \
        if (!(DEFINED))                                                                            \
            return false;                                                                          \
        results[0] = wrapped(type, EXPRESSION);                                                    \
        return true;                                                                               \
    }

BINARY_HOOK(evaluate_addi, true, a + b)
BINARY_HOOK(evaluate_subi, true, a - b)
BINARY_HOOK(evaluate_muli, true, (a * b))
BINARY_HOOK(evaluate_andi, true, (a & b))
BINARY_HOOK(evaluate_ori, true, a | b)
BINARY_HOOK(evaluate_xori, true, a ^ b)
BINARY_HOOK(evaluate_maxsi, true, signed_less(type, a, b) ? b : a)
BINARY_HOOK(evaluate_minsi, true, signed_less(type, a, b) ? a : b)
BINARY_HOOK(evaluate_maxui, true, a < b ? b : a)
BINARY_HOOK(evaluate_minui, true, a < b ? a : b)
BINARY_HOOK(evaluate_shli, true, shift_left(type, a, b))
BINARY_HOOK(evaluate_shrui, true, shift_right(type, a, b))
BINARY_HOOK(evaluate_shrsi, true, shift_right_signed(type, a, b))
BINARY_HOOK(evaluate_divui, b != 0, a / b)
BINARY_HOOK(evaluate_remui, b != 0, a % b)
BINARY_HOOK(evaluate_ceildivui, b != 0, a / b + (a % b != 0))
BINARY_HOOK(evaluate_divsi, b != 0, quotient(type, a, b))
BINARY_HOOK(evaluate_remsi, b != 0, remainder_of(type, a, b))
BINARY_HOOK(evaluate_ceildivsi, b != 0, ceiling_quotient(type, a, b))
BINARY_HOOK(evaluate_floordivsi, b != 0, floor_quotient(type, a, b))

BITS_HOOK(evaluate_signed_cast, wrapped(result_element(op), (Bits)bits_to_int(type, operands[0])))

bool evaluate_unsigned_cast(const Op *op, const Bits *operands, Bits *results)
{
    results[0] = wrapped(result_element(op), operands[0]);
    return true;
}

bool evaluate_addui_extended(const Op *op, const Bits *operands, Bits *results)
{
    Bits a = operands[0], sum = wrapped(result_element(op), a + operands[1]);
    results[0] = sum;
    results[1] = sum < a;
    return true;
}

/* The bits of a * b from the type's width up. */
static Bits high_product(Type *type, Bits a, Bits b)
{
    Bits a_low = a & UINT32_MAX, a_high = a >> 32, b_low = b & UINT32_MAX, b_high = b >> 32;
    Bits first = a_high * b_low + (a_low * b_low >> 32);
    Bits second = a_low * b_high + (first & UINT32_MAX);
    Bits above_64 = a_high * b_high + (first >> 32) + (second >> 32);
    return type->width == 64 ? above_64 : above_64 << (64 - type->width) | a * b >> type->width;
}

bool evaluate_mului_extended(const Op *op, const Bits *operands, Bits *results)
{
    Type *type = result_element(op);
    Bits a = operands[0], b = operands[1];
    results[0] = wrapped(type, a * b);
    results[1] = high_product(type, a, b);
    return true;
}

bool evaluate_mulsi_extended(const Op *op, const Bits *operands, Bits *results)
{
    Type *type = result_element(op);
    Bits a = operands[0], b = operands[1];
    Bits excess = (is_negative(type, a) ? b : 0) + (is_negative(type, b) ? a : 0);
    results[0] = wrapped(type, a * b);
    results[1] = wrapped(type, high_product(type, a, b) - excess);
    return true;
}

static IntPredicate predicate_of(const Op *op)
{
    return (IntPredicate)op_attr(op, "predicate")->bits;
}

static bool compare(IntPredicate predicate, Type *type, Bits a, Bits b)
{
    bool less = predicate >= CMPI_ULT ? a < b : signed_less(type, a, b);
    switch (predicate) {
    case CMPI_EQ:
        return a == b;
    case CMPI_NE:
        return a != b;
    case CMPI_SLT:
    case CMPI_ULT:
        return less;
    case CMPI_SLE:
    case CMPI_ULE:
        return less || a == b;
    case CMPI_SGT:
    case CMPI_UGT:
        return !less && a != b;
    default:
        return !less;
    }
}

BITS_HOOK(evaluate_cmpi, compare(predicate_of(op), type, operands[0], operands[1]))

bool evaluate_select(const Op *op, const Bits *operands, Bits *results)
{
    (void)op;
    results[0] = operands[0] ? operands[1] : operands[2];
    return true;
}
