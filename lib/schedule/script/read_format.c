/* Reads the custom form of a script's op by following its binding's format. */
#include <string.h>

#include "schedule/script/reader.h"
#include "support/intern.h"

static bool is_integer_attr(Attr *attr)
{
    return attr->kind == ATTR_SCALAR && !is_float(attr->type);
}

static bool is_string_attr(Attr *attr)
{
    return attr->kind == ATTR_STRING;
}

static bool is_array_of(Attr *attr, bool (*fits)(Attr *))
{
    for (int i = 0; attr->kind == ATTR_ARRAY && i < attr->count; i++)
        if (!fits(attr->items[i]))
            return false;
    return attr->kind == ATTR_ARRAY;
}

bool fits_field(Attr *attr, Field field)
{
    static const struct {
        const char *word;
        AttrKind kind;
    } plain[] = {{"string", ATTR_STRING},
                 {"symbol", ATTR_SYMBOL},
                 {"array", ATTR_ARRAY},
                 {"dictionary", ATTR_DICTIONARY},
                 {"type", ATTR_TYPE}};
    for (int i = 0; i < COUNT_OF(plain); i++)
        if (has_kind(field, plain[i].word))
            return attr->kind == plain[i].kind;
    if (has_kind(field, "ints") || has_kind(field, "sizes"))
        return is_array_of(attr, is_integer_attr) ||
               (attr->kind == ATTR_DENSE_ARRAY && !is_float(attr->type));
    if (has_kind(field, "strings"))
        return is_array_of(attr, is_string_attr);
    if (has_kind(field, "flag") || has_kind(field, "int"))
        return is_integer_attr(attr) || (has_kind(field, "flag") && attr->kind == ATTR_UNIT);
    int choices = field_choices(field).count;
    return !choices || (is_integer_attr(attr) && attr_int(attr) >= 0 && attr_int(attr) < choices);
}

static Types read_type_list(Parser *p)
{
    if (!peek(p, "("))
        return parse_types(p);
    Types types = {0};
    FOR_LIST (p, "(", ")")
        PUSH(types, parse_type(p));
    return types;
}

void read_types(Reader *reader)
{
    WrittenTypes *types = reader->types;
    bool has_colon = accept(reader->p, ":");
    if (has_colon)
        types->inputs = read_type_list(reader->p);
    types->has_arrow = accept(reader->p, "->") || (has_colon && accept(reader->p, "to"));
    if (types->has_arrow)
        types->results = read_type_list(reader->p);
}

/* Up to LLVM 19 a handle in a list of sizes has its type beside it. */
static void read_size_handle(Reader *reader, ScriptOp *op, const char *group)
{
    read_operand(reader, op, group);
    if (accept(reader->p, ":"))
        parse_type(reader->p);
}

static Attr *read_sizes(Reader *reader, ScriptOp *op, const char *name)
{
    Parser *p = reader->p;
    const char *group = name + strlen("static_"), *packed = formatted("packed_%s", group);
    if (find_field(operand_fields(op->binding), packed) >= 0 && accept(p, "*")) {
        expect(p, "(");
        read_size_handle(reader, op, packed);
        expect(p, ")");
        return NULL;
    }
    Ints sizes = {0}, scalable = {0};
    FOR_LIST (p, "[", "]") {
        PUSH(scalable, accept(p, "["));
        PUSH(sizes, peek(p, "%") ? DYNAMIC : parse_integer(p));
        if (LAST(sizes) == DYNAMIC)
            read_size_handle(reader, op, group);
        if (LAST(scalable))
            expect(p, "]");
    }
    if (ints_find(scalable, 1) >= 0)
        set_script_attr(op, "scalable_sizes", dense_array_attr(1, scalable));
    return dense_array_attr(64, sizes);
}

static Attr *read_choice(Parser *p, Field field)
{
    Location location = here(p);
    Strings choices = field_choices(field);
    const char *word = parse_key(p);
    for (int i = 0; i < choices.count; i++)
        if (choices.at[i] == word)
            return i64_attr(i);
    syntax_error(p, location, "expected one of %s, found '%.80s'",
                 field.kind + (*field.kind == '|'), word);
}

static Attr *read_attribute_of(Reader *reader, ScriptOp *op, Field field)
{
    Parser *p = reader->p;
    if (has_kind(field, "sizes"))
        return read_sizes(reader, op, field.name);
    if (has_kind(field, "int") && peek_integer(p))
        return i64_attr(parse_integer(p));
    if (has_kind(field, "flag")) {
        accept(p, field.name);
        accept(p, "=");
        return peek(p, "true") || peek(p, "false") ? parse_attribute(p) : unit_attr();
    }
    return field_choices(field).count ? read_choice(p, field) : parse_attribute(p);
}

static void read_variable(Reader *reader, ScriptOp *op, const char *name)
{
    Fields operands = operand_fields(op->binding), attributes = attribute_fields(op->binding);
    int group = find_field(operands, name);
    if (group < 0) {
        Field field = attributes.at[find_field(attributes, name)];
        set_script_attr(op, name, read_attribute_of(reader, op, field));
        return;
    }
    bool is_list = operands.at[group].mark == '*';
    if (operands.at[group].mark && !peek(reader->p, "%"))
        return;
    do
        read_operand(reader, op, name);
    while (is_list && accept(reader->p, ","));
}

static bool peek_variable(Parser *p, const ScriptOp *op, const char *name)
{
    Fields attributes = attribute_fields(op->binding);
    int position = find_field(attributes, name);
    if (position < 0)
        return peek(p, "%");
    Field field = attributes.at[position];
    if (has_kind(field, "flag"))
        return peek(p, name);
    Strings choices = field_choices(field);
    for (int i = 0; i < choices.count; i++)
        if (*choices.at[i] && peek(p, choices.at[i]))
            return true;
    return !choices.count && peek_attribute(p);
}

static void read_directive(Reader *reader, ScriptOp *op, const char *word)
{
    if (!strcmp(word, "types")) {
        read_types(reader);
    } else if (!strcmp(word, "custom")) {
        op->binding->read(reader, op);
    } else if (!strcmp(word, "regions")) {
        do
            read_region(reader, op, (Handles){0});
        while (accept(reader->p, ","));
    } else if (!strcmp(word, "attr-dict") || accept(reader->p, "attributes")) {
        read_attr_dict(reader, op);
    }
}

/* A `literal`, a $variable or a directive of a format. */
typedef struct {
    char sigil;
    const char *text;
    const char *next; /* in the format */
} Word;

static Word word_at(const char *format)
{
    char sigil = strchr("`$", *format) ? *format++ : '\0';
    size_t length = strcspn(format, sigil == '`' ? "`" : " )");
    const char *end = format + length + (sigil == '`');
    return (Word){sigil, intern(format, length), end + strspn(end, " ")};
}

static const char *after_group(const char *format)
{
    const char *end = strstr(format, ")?") + 2;
    return end + strspn(end, " ");
}

static void read_format(Reader *reader, ScriptOp *op, const char *format);

/* Reads those of the adjacent optional groups that are there, and returns what follows them. */
static const char *read_groups(Reader *reader, ScriptOp *op, const char *first)
{
    unsigned seen = 0, bit = 1;
    const char *group = first;
    while (*group == '(') {
        Word word = word_at(group + 1);
        bool is_next =
            !(seen & bit) && (word.sigil == '`' ? peek(reader->p, word.text)
                                                : peek_variable(reader->p, op, word.text));
        if (is_next)
            read_format(reader, op, group + 1);
        seen |= is_next ? bit : 0;
        group = is_next ? first : after_group(group);
        bit = is_next ? 1 : bit << 1;
    }
    return group;
}

/* To the end of the format, or of the group that `format` is in. */
static void read_format(Reader *reader, ScriptOp *op, const char *format)
{
    while (*format && *format != ')') {
        if (*format == '(') {
            format = read_groups(reader, op, format);
            continue;
        }
        Word word = word_at(format);
        if (word.sigil == '`')
            expect(reader->p, word.text);
        else
            (word.sigil ? read_variable : read_directive)(reader, op, word.text);
        format = word.next;
    }
}

static bool has_types(const char *format)
{
    for (const char *at = format; (at = strstr(at, "types")); at++)
        if (at == format || at[-1] == ' ')
            return true;
    return false;
}

void read_custom_form(Reader *reader, ScriptOp *op)
{
    const char *format = op->binding->format;
    if (!format)
        format = find_field(operand_fields(op->binding), "target") < 0 ? "" : "$target";
    read_format(reader, op, format);
    if (!has_types(format))
        read_format(reader, op, "attr-dict types");
}
