/* Reads integer and floating-point literals as the bits of a type. */
#include <stdlib.h>

#include "ir/syntax/parser_state.h"

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

/* The end of a literal such as 1.5e-3, or NULL if `at` is none: the point is required. */
static const char *float_end(const char *at)
{
    const char *end = skip_digits(at);
    if (end == at || *end != '.')
        return NULL;
    end = skip_digits(end + 1);
    if (*end != 'e' && *end != 'E')
        return end;
    const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent) : end;
}

static Bits parse_float_bits(Parser *p, Type *type)
{
    Location location = p->at;
    bool negative = accept(p, "-");
    const char *end = float_end(p->at);
    if (end) {
        double value = strtod(p->at, NULL);
        advance(p, end);
        return bits_from_double(type, negative ? -value : value);
    }
    if (!is_digit(*p->at))
        expected(p, "a number such as 1.0, or the bits of an infinity or NaN such as 0x7F800000");
    if (negative || p->at[0] != '0' || p->at[1] != 'x')
        syntax_error(p, location, "a number of type %s needs a decimal point, as in 1.0 or 1.0e-3",
                     type_text(type));
    Bits bits = parse_magnitude(p);
    if (bits != bits_from_int(type, (int64_t)bits))
        syntax_error(p, location, "these bits do not fit in %s", type_text(type));
    return bits;
}

/* A signless integer may be written as signed or as unsigned. */
static bool fits(Type *type, bool negative, uint64_t magnitude)
{
    uint64_t half = (uint64_t)1 << (type->width - 1);
    if (negative)
        return !magnitude || (type->signedness != UNSIGNED && magnitude <= half);
    return magnitude <= (type->signedness == SIGNED || is_index(type) ? half - 1 : half - 1 + half);
}

static Bits parse_integer_bits(Parser *p, Type *type)
{
    Location location = p->at;
    if (type->width == 1 && accept(p, "true"))
        return 1;
    if (type->width == 1 && accept(p, "false"))
        return 0;
    bool negative = accept(p, "-");
    if (float_end(p->at))
        syntax_error(p, location, "a number of type %s cannot have a decimal point",
                     type_text(type));
    uint64_t magnitude = parse_magnitude(p);
    if (!fits(type, negative, magnitude))
        syntax_error(p, location, "this number does not fit in %s", type_text(type));
    return bits_from_int(type, (int64_t)(negative ? -magnitude : magnitude));
}

Bits parse_bits(Parser *p, Type *type)
{
    if (!is_scalar(type))
        syntax_error(p, p->at, "a number cannot have the type %s%s", type_text(type),
                     is_shaped(type) ? "; write dense<...> round it" : "");
    return is_float(type) ? parse_float_bits(p, type) : parse_integer_bits(p, type);
}

Attr *parse_number(Parser *p)
{
    Location start = p->at;
    accept(p, "-");
    const char *end = float_end(p->at);
    if (end)
        advance(p, end);
    else
        parse_magnitude(p);
    if (*p->at == 'e' && is_digit(p->at[-1]))
        syntax_error(p, start, "a number with an exponent needs a decimal point, as in 1.0e-3");
    Type *type = accept(p, ":") ? parse_type(p) : end ? float_type(TYPE_F64) : integer_type(64);
    Location after = p->at;
    p->at = start;
    Bits bits = parse_bits(p, type);
    p->at = after;
    return scalar_attr(type, bits);
}
