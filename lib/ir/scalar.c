#include "ir/scalar.h"

#include <math.h>

Bits bits_from_int(Type *type, int64_t value)
{
    return (Bits)value & (UINT64_MAX >> (64 - type->width));
}

int64_t bits_to_int(Type *type, Bits bits)
{
    Bits sign = (Bits)1 << (type->width - 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* f16 and bf16 differ only in where the exponent ends. */
typedef struct {
    int fraction_bits, bias;
    Bits infinity;
} HalfFormat;

static HalfFormat half_format(Type *type)
{
    return type->kind == TYPE_F16 ? (HalfFormat){10, 15, 0x7C00} : (HalfFormat){7, 127, 0x7F80};
}

static Bits half_from_double(HalfFormat format, double value)
{
    Bits sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value))
        return sign | format.infinity | (Bits)1 << (format.fraction_bits - 1);
    if (isinf(value))
        return sign | format.infinity;
    int exponent = value != 0 ? ilogb(value) : -format.bias;
    if (exponent < 1 - format.bias)
        exponent = 1 - format.bias;
    /* The leading one, or a carry out of rounding, adds itself to the exponent field. */
    Bits significand = (Bits)nearbyint(ldexp(fabs(value), format.fraction_bits - exponent));
    Bits magnitude = ((Bits)(exponent + format.bias - 1) << format.fraction_bits) + significand;
    return sign | (magnitude < format.infinity ? magnitude : format.infinity);
}

static double half_to_double(HalfFormat format, Bits bits)
{
    Bits magnitude = bits & 0x7FFF, one = (Bits)1 << format.fraction_bits;
    int exponent = (int)(magnitude >> format.fraction_bits);
    double value;
    if (magnitude >= format.infinity)
        value = magnitude == format.infinity ? INFINITY : NAN;
    else if (exponent)
        value =
            ldexp((double)(magnitude % one + one), exponent - format.bias - format.fraction_bits);
    else
        value = ldexp((double)magnitude, 1 - format.bias - format.fraction_bits);
    return bits & 0x8000 ? -value : value;
}

typedef union {
    float value;
    uint32_t bits;
} Single;

typedef union {
    double value;
    uint64_t bits;
} Double;

Bits bits_from_double(Type *type, double value)
{
    if (type->kind == TYPE_F32)
        return (Single){.value = (float)value}.bits;
    if (type->kind == TYPE_F64)
        return (Double){.value = value}.bits;
    return half_from_double(half_format(type), value);
}

double bits_to_double(Type *type, Bits bits)
{
    if (type->kind == TYPE_F32)
        return (Single){.bits = (uint32_t)bits}.value;
    if (type->kind == TYPE_F64)
        return (Double){.bits = bits}.value;
    return half_to_double(half_format(type), bits);
}

Bits bits_load(Type *type, const void *array, int64_t index)
{
    if (type->width <= 8)
        return ((const uint8_t *)array)[index];
    if (type->width <= 16)
        return ((const uint16_t *)array)[index];
    if (type->width <= 32)
        return ((const uint32_t *)array)[index];
    return ((const uint64_t *)array)[index];
}

void bits_store(Type *type, void *array, int64_t index, Bits bits)
{
    if (type->width <= 8)
        ((uint8_t *)array)[index] = (uint8_t)bits;
    else if (type->width <= 16)
        ((uint16_t *)array)[index] = (uint16_t)bits;
    else if (type->width <= 32)
        ((uint32_t *)array)[index] = (uint32_t)bits;
    else
        ((uint64_t *)array)[index] = bits;
}
