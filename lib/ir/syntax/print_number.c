/* Writes numbers so that they read back to the same bits, and the constants made of many. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ir/syntax/printer_state.h"

/* Longer constants are written in hexadecimal, which is smaller and far quicker. */
enum { LONGEST_LIST = 100 };

static bool reads_back(const char *digits, Type *type, Bits bits)
{
    return strchr(digits, '.') && bits_from_double(type, strtod(digits, NULL)) == bits;
}

static void print_float(Printer *p, Type *type, Bits bits)
{
    double value = bits_to_double(type, bits);
    if (!isfinite(value)) {
        text_printf(p->out, "0x%" PRIX64, bits);
        return;
    }
    char digits[32];
    int enough = type->kind == TYPE_F64 ? 17 : 9;
    snprintf(digits, sizeof digits, "%.6e", value);
    for (int precision = enough == 9 ? 9 : 15;
         precision <= enough && !reads_back(digits, type, bits); precision++)
        snprintf(digits, sizeof digits, "%.*g", precision, value);
    if (!strchr(digits, '.'))
        snprintf(digits, sizeof digits, "%.*e", enough - 1, value);
    put(p, digits);
}

void print_bits(Printer *p, Type *type, Bits bits)
{
    if (is_float(type))
        print_float(p, type, bits);
    else if (type->signedness == UNSIGNED)
        text_printf(p->out, "%" PRIu64, bits);
    else if (type->width == 1 && type->signedness == SIGNLESS)
        put(p, bits ? "true" : "false");
    else
        text_int(p->out, bits_to_int(type, bits));
}

/* The low `size` bytes of each of `count` little-endian items that lie `stride` bytes apart. */
static void print_hex(Printer *p, const uint8_t *data, size_t count, size_t size, size_t stride)
{
    static const char digits[] = "0123456789ABCDEF";
    char buffer[4096];
    size_t used = 0;
    for (size_t i = 0; i < count; i++, data += stride) {
        for (size_t j = 0; j < size; j++) {
            buffer[used++] = digits[data[j] >> 4];
            buffer[used++] = digits[data[j] & 15];
        }
        if (used + 2 * size > sizeof buffer || i + 1 == count) {
            put_bytes(p, buffer, used);
            used = 0;
        }
    }
}

static void print_hex_elements(Printer *p, Attr *elements)
{
    Type *type = elements->type->element;
    size_t count = (size_t)elements->count, stride = (size_t)storage_bytes(type);
    if (p->hashes_hex)
        text_printf(p->out, "%016" PRIX64, (uint64_t)XXH3_64bits(elements->data, count * stride));
    else
        print_hex(p, elements->data, count, (size_t)(type->width + 7) / 8, stride);
}

static void print_nested_list(Printer *p, Attr *elements, int dim, int64_t *next)
{
    Type *type = elements->type;
    if (dim == type->rank) {
        print_bits(p, type->element, attr_element(elements, (*next)++));
        return;
    }
    put_char(p, '[');
    for (int64_t i = 0; i < type->shape[dim]; i++) {
        put_separator(p, i);
        print_nested_list(p, elements, dim + 1, next);
    }
    put_char(p, ']');
}

static void print_resource_key(Printer *p, Attr *elements)
{
    put(p, "dense_resource<");
    print_key(p, elements->text);
    put_char(p, '>');
    if (elements->data && !map_get(&p->resource_keys, elements->text)) {
        map_put(&p->resource_keys, elements->text, elements);
        PUSH(p->resources, elements);
    }
}

void print_elements(Printer *p, Attr *elements)
{
    if (elements->text) {
        print_resource_key(p, elements);
        return;
    }
    put(p, "dense<");
    /* MLIR's releases disagree on how i1 is packed in hexadecimal. */
    if (elements->count > LONGEST_LIST && elements->type->element->width > 1) {
        put(p, "\"0x");
        print_hex_elements(p, elements);
        put_char(p, '"');
    } else if (element_count(elements->type)) {
        print_nested_list(p, elements, elements->count == 1 ? elements->type->rank : 0,
                          &(int64_t){0});
    }
    put_char(p, '>');
}

void print_resources(Printer *p)
{
    if (!p->resources.count)
        return;
    put(p, "\n{-#\n  dialect_resources: {\n    builtin: {");
    for (int i = 0; i < p->resources.count; i++) {
        Attr *elements = p->resources.at[i];
        uint32_t alignment = (uint32_t)(elements->bits ? elements->bits : sizeof(Bits));
        put(p, i ? ",\n      " : "\n      ");
        print_key(p, elements->text);
        put(p, ": \"0x");
        print_hex(p, (const uint8_t *)&alignment, 1, sizeof alignment, 0);
        print_hex_elements(p, elements);
        put_char(p, '"');
    }
    put(p, "\n    }\n  }\n#-}\n");
}
