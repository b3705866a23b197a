/* Reads an op in custom form by walking its row's format. */
#include "ir/syntax/parser_state.h"

static bool is_spacing(const Element *element)
{
    return element->kind == ELEMENT_LITERAL && (!element->text[0] || element->text[0] == ' ');
}

static void parse_operand_group(Parser *p, int group)
{
    Arity arity = p->op->row->groups[group].arity;
    if (arity == VARIADIC)
        parse_operands_into(p, &p->op->values[group]);
    else if (arity == SINGLE || peek(p, "%"))
        PUSH(p->op->values[group], parse_operand(p));
}

/* `group` may be all operands or all results. */
static void give_types(Parser *p, int group, Types types)
{
    Assembly *op = p->op;
    if (group == ALL_RESULTS) {
        op->has_results = true;
        PUSH_ALL(op->results, types);
    } else if (group == ALL_OPERANDS) {
        for (int i = 0; i < op->row->num_operand_groups; i++)
            PUSH_ALL(op->operands, op->values[i]);
        resolve_all(p, op->operands, types);
        op->operands.count = 0;
    } else {
        op->typed |= 1U << group;
        PUSH_ALL(op->types[group], types);
    }
}

/* Outside any type, the stack of types is free to hold a list. */
static void parse_group_types(Parser *p, int group)
{
    Arity arity = group < 0 ? VARIADIC : p->op->row->groups[group].arity;
    bool has_values = group >= 0 && p->op->values[group].count;
    if (arity == SINGLE || has_values || peek_type(p)) {
        if (arity == VARIADIC) {
            parse_types_into(p, &p->type_stack);
        } else {
            Type *type = parse_type(p);
            PUSH(p->type_stack, type);
        }
    }
    give_types(p, group, p->type_stack);
    p->type_stack.count = 0;
}

static void parse_arrow_group(Parser *p, int group)
{
    if (accept(p, "->"))
        parse_result_types_into(p, &p->type_stack);
    give_types(p, group, p->type_stack);
    p->type_stack.count = 0;
}

static void parse_functional_type(Parser *p, const Element *element)
{
    Type *type = parse_signature(p);
    give_types(p, element->group, function_inputs(type));
    give_types(p, element->second_group, function_results(type));
}

static int parse_word_of(Parser *p, const AttrSpec *spec)
{
    Location location = p->at;
    int position =
        *p->at == '"' || starts_keyword(*p->at) ? find_word(spec->words, parse_key(p)) : NO_INDEX;
    if (position != NO_INDEX)
        return position;
    p->at = location;
    Text words = {0};
    for (int i = 0; i < spec->words.count; i++)
        text_printf(&words, "%s %s", i ? "," : "one of", spec->words.at[i]);
    expected(p, text_finish(&words));
}

static Attr *parse_integer_list(Parser *p, const AttrSpec *spec)
{
    Type *type = spec_integer_type(spec);
    p->integers.count = 0;
    FOR_LIST (p, "[", "]")
        PUSH(p->integers, bits_to_int(type, parse_bits(p, type)));
    return dense_array_attr(type->width, p->integers);
}

static Attr *parse_spelled(Parser *p, const AttrSpec *spec)
{
    if (*p->at == '#' && spec->class->spelling != SPELL_NOTHING)
        return parse_attribute(p);
    switch (spec->class->spelling) {
    case SPELL_NOTHING:
        return unit_attr();
    case SPELL_INTEGER:
        return scalar_attr(spec_integer_type(spec), parse_bits(p, spec_integer_type(spec)));
    case SPELL_INTEGERS:
        return parse_integer_list(p, spec);
    case SPELL_CASE:
        return int_attr(spec_integer_type(spec), parse_word_of(p, spec));
    case SPELL_ENUM:
        return parse_enum_body(p, spec->enum_name);
    default:
        return parse_attribute(p);
    }
}

static Attr *parse_bare_word(Parser *p, const AttrSpec *spec)
{
    if (spec->enum_name)
        return enum_attr(spec->enum_name, spec->words.at[parse_word_of(p, spec)]);
    return spec->words.count ? parse_spelled(p, spec) : string_attr(parse_keyword(p));
}

static Attr *parse_attribute_element(Parser *p, const Element *element)
{
    switch (element->kind) {
    case ELEMENT_FULL:
        return parse_attribute(p);
    case ELEMENT_KEYWORD:
        return parse_bare_word(p, element->attribute);
    case ELEMENT_SYMBOL:
        return string_attr(parse_symbol_name(p));
    case ELEMENT_MIXED:
        return dense_array_attr(
            64, parse_mixed(p, element->text, element->close, &p->op->values[element->group]));
    default:
        return parse_spelled(p, element->attribute);
    }
}

static void parse_trait_dict(Parser *p)
{
    Location location = p->at;
    Attr *dictionary = parse_attribute(p);
    if (dictionary->kind != ATTR_DICTIONARY)
        syntax_error(p, location, "expected a dictionary with the op's maps and iterator types");
    for (int i = 0; i < dictionary->count; i++)
        PUSH(p->op->attributes, dictionary->entries[i]);
}

static bool peek_word_of(Parser *p, const AttrSpec *spec)
{
    for (int i = 0; i < spec->words.count; i++)
        if (peek(p, spec->words.at[i]))
            return true;
    return !spec->words.count && starts_keyword(*p->at);
}

static bool peek_spelled(Parser *p, const AttrSpec *spec)
{
    if (spec->class->opener)
        return peek(p, spec->class->opener) || peek(p, "#");
    return spec->class->spelling == SPELL_CASE ? peek_word_of(p, spec) : peek_attribute(p);
}

/* Whether an optional part that starts with `element` is there. */
static bool peek_element(Parser *p, const Element *element)
{
    while (is_spacing(element))
        element = element->next;
    switch (element->kind) {
    case ELEMENT_LITERAL:
    case ELEMENT_MIXED:
        return peek(p, element->text);
    case ELEMENT_OPERANDS:
        return peek(p, "%");
    case ELEMENT_ATTRIBUTE:
        return peek_spelled(p, element->attribute);
    case ELEMENT_FULL:
        return peek_attribute(p);
    case ELEMENT_KEYWORD:
        return peek_word_of(p, element->attribute);
    case ELEMENT_SYMBOL:
        return peek(p, "@");
    case ELEMENT_TYPES:
        return peek_type(p);
    case ELEMENT_REGION:
        return peek(p, "{");
    default:
        return true;
    }
}

static void parse_element(Parser *p, const Element *element)
{
    switch (element->kind) {
    case ELEMENT_LITERAL:
        if (!is_spacing(element))
            expect(p, element->text);
        break;
    case ELEMENT_OPERANDS:
        parse_operand_group(p, element->group);
        break;
    case ELEMENT_TYPES:
        parse_group_types(p, element->group);
        break;
    case ELEMENT_ARROW_TYPES:
        parse_arrow_group(p, element->group);
        break;
    case ELEMENT_FUNCTIONAL_TYPE:
        parse_functional_type(p, element);
        break;
    case ELEMENT_ATTR_DICT:
        parse_attr_dict(p);
        break;
    case ELEMENT_ATTR_DICT_WITH_KEYWORD:
        parse_attr_dict_with_keyword(p);
        break;
    case ELEMENT_TRAIT_DICT:
        parse_trait_dict(p);
        break;
    case ELEMENT_REGION:
        parse_region(p, NO_VALUES);
        break;
    case ELEMENT_SUCCESSOR:
        parse_successor(p);
        break;
    case ELEMENT_OPTIONAL:
        if (peek_element(p, element->then))
            parse_elements_of_format(p, element->then);
        break;
    case ELEMENT_CUSTOM:
        element->directive->parse(p);
        break;
    default:
        add_attribute(p, element->attribute->name, parse_attribute_element(p, element));
    }
}

void parse_elements_of_format(Parser *p, const Element *first)
{
    for (const Element *element = first; element; element = element->next)
        parse_element(p, element);
}
