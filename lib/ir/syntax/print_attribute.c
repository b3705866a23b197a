/* Writes attributes. Numbers, elements and affine maps have files of their own. */
#include <math.h>

#include "ir/syntax/characters.h"
#include "ir/syntax/printer_state.h"

static void print_string(Printer *p, const char *bytes, size_t length)
{
    put_char(p, '"');
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c == '\\')
            put(p, "\\\\");
        else if (c < ' ' || c > '~' || c == '"')
            text_printf(p->out, "\\%02X", c);
        else
            put_char(p, (char)c);
    }
    put_char(p, '"');
}

void print_key(Printer *p, const char *name)
{
    size_t length = 0;
    while (continues_keyword(name[length]))
        length++;
    if (starts_keyword(name[0]) && !name[length])
        put_bytes(p, name, length);
    else
        print_string(p, name, strlen(name));
}

void print_entry(Printer *p, NamedAttr entry)
{
    print_key(p, entry.name);
    if (entry.value->kind != ATTR_UNIT)
        print(p, " = %a", entry.value);
}

static bool is_signless_of(Type *type, int width)
{
    return is_integer(type) && type->signedness == SIGNLESS && type->width == width;
}

void print_item(Printer *p, Attr *attr)
{
    Type *type = attr->kind == ATTR_SCALAR ? attr->type : NULL;
    if (type && (is_signless_of(type, 64) ||
                 (type->kind == TYPE_F64 && isfinite(bits_to_double(type, attr->bits)))))
        print_bits(p, type, attr->bits);
    else
        print_attribute(p, attr);
}

static void print_array(Printer *p, Attr *array)
{
    put_char(p, '[');
    for (int i = 0; i < array->count; i++) {
        put_separator(p, i);
        print_item(p, array->items[i]);
    }
    put_char(p, ']');
}

static void print_dictionary(Printer *p, Attr *dictionary)
{
    put_char(p, '{');
    for (int i = 0; i < dictionary->count; i++) {
        put_separator(p, i);
        print_entry(p, dictionary->entries[i]);
    }
    put_char(p, '}');
}

static void print_dense_array(Printer *p, Attr *array)
{
    print(p, "array<%t", array->type);
    for (int i = 0; i < array->count; i++) {
        put(p, i ? ", " : ": ");
        print_bits(p, array->type, bits_from_int(array->type, array->ints[i]));
    }
    put_char(p, '>');
}

static void print_stride(Printer *p, int64_t stride)
{
    print(p, stride == DYNAMIC ? "?" : "%d", stride);
}

static void print_strided(Printer *p, Attr *layout)
{
    put(p, "strided<[");
    for (int i = 0; i < layout->count; i++) {
        put_separator(p, i);
        print_stride(p, layout->ints[i]);
    }
    put_char(p, ']');
    if (layout->bits) {
        put(p, ", offset: ");
        print_stride(p, (int64_t)layout->bits);
    }
    put_char(p, '>');
}

void print_attribute_without_type(Printer *p, Attr *attr)
{
    switch (attr->kind) {
    case ATTR_UNIT:
        put(p, "unit");
        break;
    case ATTR_SCALAR:
        print_bits(p, attr->type, attr->bits);
        break;
    case ATTR_STRING:
        print_string(p, attr->text, (size_t)attr->count);
        break;
    case ATTR_SYMBOL:
        print(p, "%@", attr->text);
        for (int i = 0; i < attr->count; i++)
            print(p, "::%a", attr->items[i]);
        break;
    case ATTR_TYPE:
        print_type(p, attr->type);
        break;
    case ATTR_ARRAY:
        print_array(p, attr);
        break;
    case ATTR_DICTIONARY:
        print_dictionary(p, attr);
        break;
    case ATTR_DENSE_ARRAY:
        print_dense_array(p, attr);
        break;
    case ATTR_ELEMENTS:
        print_elements(p, attr);
        break;
    case ATTR_AFFINE_MAP:
        print_affine_map(p, attr->map);
        break;
    case ATTR_INTEGER_SET:
        print_integer_set(p, attr);
        break;
    case ATTR_STRIDED:
        print_strided(p, attr);
        break;
    case ATTR_ENUM:
        print(p, "#%s<%s>", attr->text, attr->word);
        break;
    case ATTR_OPAQUE:
        put(p, attr->text);
        break;
    }
}

void print_attribute(Printer *p, Attr *attr)
{
    print_attribute_without_type(p, attr);
    if (attr->kind == ATTR_ELEMENTS ||
        (attr->kind == ATTR_SCALAR && !is_signless_of(attr->type, 1)))
        print(p, " : %t", attr->type);
}

const char *attr_text(Attr *attr)
{
    Text text = {0};
    print_attribute(&(Printer){.out = &text}, attr);
    return text_finish(&text);
}
