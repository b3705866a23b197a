#include "dialect/arith/combiner.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *word;
    OpKind on_integers, on_floats;
} combiners[] = {
    {"add", ARITH_ADDI, ARITH_ADDF},
    {"mul", ARITH_MULI, ARITH_MULF},
    {"and", ARITH_ANDI, ARITH_ANDI},
    {"or", ARITH_ORI, ARITH_ORI},
    {"xor", ARITH_XORI, ARITH_XORI},
    {"minui", ARITH_MINUI, ARITH_MINUI},
    {"minsi", ARITH_MINSI, ARITH_MINSI},
    {"maxui", ARITH_MAXUI, ARITH_MAXUI},
    {"maxsi", ARITH_MAXSI, ARITH_MAXSI},
    {"minnumf", ARITH_MINNUMF, ARITH_MINNUMF},
    {"maxnumf", ARITH_MAXNUMF, ARITH_MAXNUMF},
    {"minimumf", ARITH_MINIMUMF, ARITH_MINIMUMF},
    {"maximumf", ARITH_MAXIMUMF, ARITH_MAXIMUMF},
};

const char *combiner_word(OpKind kind)
{
    for (int i = 0; i < COUNT_OF(combiners); i++)
        if (combiners[i].on_integers == kind || combiners[i].on_floats == kind)
            return combiners[i].word;
    return NULL;
}

OpKind combiner_for(Attr *vector_kind, Type *element)
{
    int found = 0;
    for (int i = 0; vector_kind && i < COUNT_OF(combiners); i++)
        if (!strcmp(combiners[i].word, vector_kind->word))
            found = i;
    return is_float(element) ? combiners[found].on_floats : combiners[found].on_integers;
}

Bits combiner_identity(OpKind kind, Type *element)
{
    Bits ones = bits_from_int(element, -1);
    switch (kind) {
    case ARITH_ADDF:
        return bits_from_double(element, -0.0);
    case ARITH_MULF:
        return bits_from_double(element, 1.0);
    case ARITH_MINIMUMF:
        return bits_from_double(element, INFINITY);
    case ARITH_MAXIMUMF:
        return bits_from_double(element, -INFINITY);
    case ARITH_MINNUMF:
    case ARITH_MAXNUMF:
        return bits_from_double(element, NAN);
    case ARITH_MULI:
        return 1;
    case ARITH_ANDI:
    case ARITH_MINUI:
        return ones;
    case ARITH_MINSI:
        return ones >> 1;
    case ARITH_MAXSI:
        return ones ^ ones >> 1;
    default:
        return 0;
    }
}
