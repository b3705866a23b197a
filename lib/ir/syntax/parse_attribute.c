/* Reads attributes. Numbers, elements and affine maps have files of their own. */
#include <string.h>

#include "ir/syntax/parser_state.h"

static Attr *parse_array(Parser *p)
{
    int start = p->attr_stack.count;
    FOR_LIST (p, "[", "]") {
        Attr *item = parse_attribute(p);
        PUSH(p->attr_stack, item);
    }
    int count = p->attr_stack.count - start;
    p->attr_stack.count = start;
    return array_attr((Attrs){count ? p->attr_stack.at + start : NULL, count, 0});
}

void parse_entries(Parser *p, NamedAttrs *entries)
{
    FOR_LIST (p, "{", "}") {
        const char *name = parse_key(p);
        Attr *value = accept(p, "=") ? parse_attribute(p) : unit_attr();
        PUSH(*entries, (NamedAttr){name, value});
    }
}

Attr *checked_dictionary(Parser *p, Location location, const NamedAttr *entries, int count)
{
    Attr *dictionary = dictionary_attr(entries, count);
    for (int i = 1; i < dictionary->count; i++)
        if (dictionary->entries[i].name == dictionary->entries[i - 1].name)
            syntax_error(p, location, "the attribute '%s' is given twice; remove one",
                         dictionary->entries[i].name);
    return dictionary;
}

static Attr *parse_dictionary(Parser *p)
{
    Location location = p->at;
    int start = p->entry_stack.count;
    parse_entries(p, &p->entry_stack);
    int count = p->entry_stack.count - start;
    p->entry_stack.count = start;
    return checked_dictionary(p, location, count ? p->entry_stack.at + start : NULL, count);
}

static Attr *parse_symbol(Parser *p)
{
    const char *root = parse_symbol_name(p);
    Attrs nested = {0};
    while (accept(p, "::"))
        PUSH(nested, symbol_attr(parse_symbol_name(p)));
    return attr_intern((struct AttrData){.kind = ATTR_SYMBOL,
                                         .text = root,
                                         .count = nested.count,
                                         .items = nested.count ? array_attr(nested)->items : NULL});
}

static Attr *parse_dense_array(Parser *p)
{
    expect(p, "<");
    Location location = p->at;
    Type *type = parse_type(p);
    if (!is_scalar(type))
        syntax_error(p, location, "an array<...> holds numbers, not %s", type_text(type));
    p->integers.count = 0;
    for (bool more = accept(p, ":"); more; more = accept(p, ",")) {
        Bits bits = parse_bits(p, type);
        PUSH(p->integers,
             is_float(type) || type->width == 1 ? (int64_t)bits : bits_to_int(type, bits));
    }
    expect(p, ">");
    const int64_t *ints = intern(p->integers.at, (size_t)p->integers.count * sizeof(int64_t));
    return attr_intern((struct AttrData){
        .kind = ATTR_DENSE_ARRAY, .count = p->integers.count, .type = type, .ints = ints});
}

static int64_t parse_stride(Parser *p)
{
    return accept(p, "?") ? DYNAMIC : parse_integer(p);
}

static Attr *parse_strided(Parser *p)
{
    int64_t offset = 0;
    p->integers.count = 0;
    expect(p, "<");
    FOR_LIST (p, "[", "]")
        PUSH(p->integers, parse_stride(p));
    if (accept(p, ",")) {
        expect(p, "offset");
        expect(p, ":");
        offset = parse_stride(p);
    }
    expect(p, ">");
    return strided_attr(p->integers, offset);
}

Attr *parse_enum_body(Parser *p, const char *name)
{
    p->text.length = 0;
    expect(p, "<");
    do {
        text_add(&p->text, p->text.length ? "," : "");
        text_add(&p->text, parse_keyword(p));
    } while (list_next(p, ">"));
    return enum_attr(name, p->text.bytes);
}

static Attr *opaque_attr(const char *text)
{
    return attr_intern((struct AttrData){.kind = ATTR_OPAQUE, .text = text});
}

static Attr *parse_opaque(Parser *p)
{
    const char *text = parse_foreign(p);
    return opaque_attr(accept(p, ":") ? formatted("%s : %s", text, type_text(parse_type(p)))
                                      : text);
}

/* #dialect.name<word, word> of a dialect that we know is an enum. */
static Attr *parse_dialect_attribute(Parser *p)
{
    const char *body = p->at + name_length(p->at), *end = body + (*body == '<');
    while (continues_keyword(*end) || *end == ',' || *end == ' ')
        end++;
    const char *name = intern(p->at + 1, (size_t)(body - p->at - 1));
    if (*body != '<' || *end != '>' || !strchr(name, '.') || !is_known_dialect(name))
        return parse_opaque(p);
    p->at = body;
    return parse_enum_body(p, name);
}

static Attr *parse_typed_dense(Parser *p)
{
    return parse_dense(p, NULL);
}

static Attr *parse_typed_dense_resource(Parser *p)
{
    return parse_dense_resource(p, NULL);
}

static const struct {
    const char *keyword;
    Attr *(*parse)(Parser *p);
} bracketed[] = {
    {"affine_map", parse_affine_map}, {"affine_set", parse_integer_set},
    {"array", parse_dense_array},     {"strided", parse_strided},
    {"dense", parse_typed_dense},     {"dense_resource", parse_typed_dense_resource},
};

static Attr *parse_keyword_attribute(Parser *p)
{
    for (int i = 0; i < COUNT_OF(bracketed); i++)
        if (accept(p, bracketed[i].keyword))
            return bracketed[i].parse(p);
    if (peek(p, "true") || peek(p, "false"))
        return scalar_attr(integer_type(1), parse_bits(p, integer_type(1)));
    if (accept(p, "unit"))
        return unit_attr();
    if (peek(p, "sparse") || peek(p, "distinct"))
        return parse_opaque(p);
    if (peek(p, "loc")) {
        skip_location(p);
        return opaque_attr(intern_string("loc(unknown)"));
    }
    if (!peek_type(p))
        expected(p, "an attribute");
    return type_attr(parse_type(p));
}

static Attr *parse_any_attribute(Parser *p)
{
    switch (*p->at) {
    case '[':
        return parse_array(p);
    case '{':
        return parse_dictionary(p);
    case '"':
        return parse_string(p);
    case '@':
        return parse_symbol(p);
    case '#':
        return parse_dialect_attribute(p);
    default:
        return peek_integer(p) ? parse_number(p) : parse_keyword_attribute(p);
    }
}

Attr *parse_attribute(Parser *p)
{
    const Alias *alias = *p->at == '#' ? accept_alias(p) : NULL;
    if (alias)
        return alias->attr;
    descend(p);
    Attr *attr = parse_any_attribute(p);
    ascend(p);
    return attr;
}

bool peek_attribute(Parser *p)
{
    for (int i = 0; i < COUNT_OF(bracketed); i++)
        if (peek(p, bracketed[i].keyword))
            return true;
    return (*p->at && strchr("[\"@#", *p->at)) || peek_integer(p) || peek(p, "true") ||
           peek(p, "false") || peek_type(p);
}

Attr *parse_attribute_of_type(Parser *p, Type *type)
{
    if (accept(p, "dense"))
        return parse_dense(p, type);
    if (accept(p, "dense_resource"))
        return parse_dense_resource(p, type);
    return peek_integer(p) ? scalar_attr(type, parse_bits(p, type)) : parse_attribute(p);
}
