/* What a row says about attributes: the kinds that it can declare, and what each accepts. */
#include <string.h>

#include "ir/syntax/row.h"
#include "support/intern.h"

int find_word(Strings words, const char *word)
{
    for (int i = 0; i < words.count; i++)
        if (words.at[i] == word)
            return i;
    return NO_INDEX;
}

Type *spec_integer_type(const AttrSpec *spec)
{
    return spec->class->width ? integer_type(spec->class->width) : index_type();
}

static bool is_of_kind(const AttrSpec *spec, Attr *attr)
{
    return attr->kind == spec->class->kind;
}

static bool is_anything(const AttrSpec *spec, Attr *attr)
{
    return spec && attr;
}

static bool is_typed(const AttrSpec *spec, Attr *attr)
{
    return is_of_kind(spec, attr) || attr->kind == ATTR_ELEMENTS;
}

static bool has_width(const AttrSpec *spec, Attr *attr)
{
    return is_of_kind(spec, attr) && attr->type == spec_integer_type(spec);
}

static bool is_case(const AttrSpec *spec, Attr *attr)
{
    return has_width(spec, attr) && attr->bits < (Bits)spec->words.count;
}

static bool is_enum(const AttrSpec *spec, Attr *attr)
{
    return attr->kind == ATTR_ENUM && attr->text == spec->enum_name &&
           find_word(spec->words, attr->word) != NO_INDEX;
}

static bool is_flags(const AttrSpec *spec, Attr *attr)
{
    if (attr->kind != ATTR_ENUM || attr->text != spec->enum_name)
        return false;
    for (const char *word = attr->word;; word++) {
        size_t length = strcspn(word, ",");
        if (find_word(spec->words, intern(word, length)) == NO_INDEX)
            return false;
        if (!*(word += length))
            return true;
    }
}

static bool is_array_of(const AttrSpec *spec, Attr *attr, bool (*matches)(const AttrSpec *, Attr *))
{
    for (int i = 0; attr->kind == ATTR_ARRAY && i < attr->count; i++)
        if (!matches(spec, attr->items[i]))
            return false;
    return attr->kind == ATTR_ARRAY;
}

static bool is_list(const AttrSpec *spec, Attr *attr)
{
    return is_array_of(spec, attr, is_of_kind);
}

static bool is_integer_list(const AttrSpec *spec, Attr *attr)
{
    return is_array_of(spec, attr, has_width);
}

static bool is_integer_lists(const AttrSpec *spec, Attr *attr)
{
    return is_array_of(spec, attr, is_integer_list);
}

static bool is_enum_list(const AttrSpec *spec, Attr *attr)
{
    return is_array_of(spec, attr, is_enum);
}

/* The kind of a list is that of its items. */
static const AttrClass classes[] = {
    {"unit", "a name without a value", ATTR_UNIT, SPELL_NOTHING, NULL, 0, is_of_kind},
    {"bool", "true or false", ATTR_SCALAR, SPELL_FULL, NULL, 1, has_width},
    {"i64", "an i64", ATTR_SCALAR, SPELL_INTEGER, NULL, 64, has_width},
    {"i32", "an i32", ATTR_SCALAR, SPELL_INTEGER, NULL, 32, has_width},
    {"index", "an index", ATTR_SCALAR, SPELL_INTEGER, NULL, 0, has_width},
    {"i64s", "an array<i64: ...>", ATTR_DENSE_ARRAY, SPELL_INTEGERS, "[", 64, has_width},
    {"i32s", "an array<i32: ...>", ATTR_DENSE_ARRAY, SPELL_INTEGERS, "[", 32, has_width},
    {"ints", "a list of integers", ATTR_SCALAR, SPELL_FULL, "[", 64, is_integer_list},
    {"bools", "a list of true and false", ATTR_SCALAR, SPELL_FULL, "[", 1, is_integer_list},
    {"maps", "a list of affine maps", ATTR_AFFINE_MAP, SPELL_FULL, "[", 0, is_list},
    {"int_lists", "a list of lists of integers", ATTR_SCALAR, SPELL_FULL, "[", 64,
     is_integer_lists},
    {"string", "a string", ATTR_STRING, SPELL_FULL, "\"", 0, is_of_kind},
    {"symbol", "a symbol such as @name", ATTR_SYMBOL, SPELL_FULL, "@", 0, is_of_kind},
    {"type", "a type", ATTR_TYPE, SPELL_FULL, NULL, 0, is_of_kind},
    {"map", "an affine map", ATTR_AFFINE_MAP, SPELL_FULL, "affine_map", 0, is_of_kind},
    {"set", "an integer set", ATTR_INTEGER_SET, SPELL_FULL, "affine_set", 0, is_of_kind},
    {"array", "a list", ATTR_ARRAY, SPELL_FULL, "[", 0, is_of_kind},
    {"dictionary", "a dictionary", ATTR_DICTIONARY, SPELL_FULL, "{", 0, is_of_kind},
    {"elements", "dense<...> elements", ATTR_ELEMENTS, SPELL_FULL, NULL, 0, is_of_kind},
    {"typed", "a number or dense<...> elements", ATTR_SCALAR, SPELL_FULL, NULL, 0, is_typed},
    {"any", "anything", ATTR_OPAQUE, SPELL_FULL, NULL, 0, is_anything},
    {"cases", "an i64 that counts from 0 through", ATTR_SCALAR, SPELL_CASE, NULL, 64, is_case},
    {"cases32", "an i32 that counts from 0 through", ATTR_SCALAR, SPELL_CASE, NULL, 32, is_case},
    {"enum", "one of", ATTR_ENUM, SPELL_ENUM, "<", 0, is_enum},
    {"flags", "some of", ATTR_ENUM, SPELL_ENUM, "<", 0, is_flags},
    {"enums", "a list of", ATTR_ENUM, SPELL_FULL, "[", 0, is_enum_list},
};

bool spec_accepts(const AttrSpec *spec, Attr *attr)
{
    return spec->class->matches(spec, attr);
}

const char *spec_description(const AttrSpec *spec)
{
    Text text = {0};
    text_add(&text, spec->class->description);
    for (int i = 0; i < spec->words.count; i++)
        text_printf(&text, "%s %s", i ? "," : "", spec->words.at[i]);
    return text_finish(&text);
}

Attr *spec_canonical(const AttrSpec *spec, Attr *attr)
{
    if (spec->class->matches == is_enum_list && attr->kind == ATTR_ARRAY) {
        Attrs items = ZEROED(Attrs, attr->count);
        for (int i = 0; i < items.count; i++) {
            Attr *item = attr->items[i];
            items.at[i] = item->kind == ATTR_STRING ? enum_attr(spec->enum_name, item->text) : item;
        }
        attr = array_attr(items);
    }
    return attr == spec->fallback ? NULL : attr;
}

static void compile_words(RowText *text, AttrSpec *spec)
{
    row_expect(text, "(");
    if (spec->class->kind == ATTR_ENUM) {
        spec->enum_name = row_word(text);
        row_expect(text, ":");
    }
    do
        PUSH(spec->words, row_word(text));
    while (row_accept(text, "|"));
    row_expect(text, ")");
}

/* An attribute's text runs to the next comma outside brackets. */
static Attr *compile_attribute_text(RowText *text)
{
    const char *start = text->at;
    for (int depth = 0; *text->at && (depth || *text->at != ','); text->at++)
        depth += !!strchr("([{<", *text->at) - (strchr(")]}>", *text->at) && text->at[-1] != '-');
    size_t length = (size_t)(text->at - start);
    Diagnostic error;
    return read_attribute(&(Source){.text = intern(start, length), .length = length}, &error);
}

static Attr *compile_default(RowText *text, const AttrSpec *spec)
{
    if (spec->class->spelling == SPELL_ENUM)
        return enum_attr(spec->enum_name, row_word(text));
    if (spec->class->spelling == SPELL_CASE)
        return int_attr(spec_integer_type(spec), find_word(spec->words, row_word(text)));
    Attr *attr = compile_attribute_text(text);
    row_require(text, attr, "a default before this");
    return spec->class->spelling == SPELL_INTEGER
               ? int_attr(spec_integer_type(spec), attr_int(attr))
               : attr;
}

void compile_attr_spec(RowText *text, AttrSpec *spec)
{
    spec->name = row_word(text);
    spec->optional = row_accept(text, "?");
    row_expect(text, ":");
    const char *word = row_word(text);
    int i = 0;
    while (i < COUNT_OF(classes) && strcmp(classes[i].name, word) != 0)
        i++;
    row_require(text, i < COUNT_OF(classes), "a kind of attribute before this");
    spec->class = &classes[i];
    if (spec->class->kind == ATTR_ENUM || spec->class->spelling == SPELL_CASE)
        compile_words(text, spec);
    if (row_accept(text, "="))
        spec->fallback = compile_default(text, spec);
    spec->optional |= spec->fallback || spec->class->kind == ATTR_UNIT;
}
