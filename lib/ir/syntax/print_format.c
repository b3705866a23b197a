/* Writes an op in custom form by walking its row's format. */
#include "ir/syntax/characters.h"
#include "ir/syntax/printer_state.h"

/* What was written last, which decides whether a space comes next. */
typedef enum { AFTER_WORD, AFTER_KEYWORD, AFTER_OPERAND, AFTER_PUNCTUATION, AFTER_OPENING } Spacing;

typedef struct {
    Printer *p;
    Op *op;
    const Row *row;
    Span spans[MAX_GROUPS];
    Spacing spacing;
} Form;

static void begin_item(Form *form, Spacing after)
{
    if (form->spacing != AFTER_OPENING)
        put_char(form->p, ' ');
    form->spacing = after;
}

static bool is_opening(char c)
{
    return c == '(' || c == '[' || c == '<' || c == '{';
}

static void print_literal(Form *form, const char *text)
{
    char c = text[0];
    bool is_tight = !c || c == ' ' || c == ',' || c == ')' || c == ']' || c == '>' || c == '}' ||
                    (is_opening(c) && form->spacing != AFTER_PUNCTUATION);
    if (!is_tight)
        begin_item(form, AFTER_WORD);
    put(form->p, text);
    form->spacing = !c || c == ' ' || is_opening(c) ? AFTER_OPENING
                    : starts_keyword(c)             ? AFTER_KEYWORD
                                                    : AFTER_PUNCTUATION;
}

static Span span_of(const Form *form, int group)
{
    return group >= 0
               ? form->spans[group]
               : (Span){0, group == ALL_OPERANDS ? form->op->num_operands : form->op->num_results};
}

static Value *member(const Form *form, int group, int index)
{
    bool is_result = group == ALL_RESULTS || group >= form->row->num_operand_groups;
    index += span_of(form, group).start;
    return is_result ? result(form->op, index) : operand(form->op, index);
}

static void print_group(Form *form, int group, bool as_types)
{
    for (int i = 0, count = span_of(form, group).count; i < count; i++) {
        put_separator(form->p, i);
        if (as_types)
            print_type(form->p, member(form, group, i)->type);
        else
            print_value(form->p, member(form, group, i));
    }
}

static void print_arrow_group(Form *form, int group)
{
    bool is_bare =
        span_of(form, group).count == 1 && member(form, group, 0)->type->kind != TYPE_FUNCTION;
    put(form->p, is_bare ? "-> " : "-> (");
    print_group(form, group, true);
    put(form->p, is_bare ? "" : ")");
}

static void print_spelled(Printer *p, const AttrSpec *spec, Attr *attr)
{
    switch (spec->class->spelling) {
    case SPELL_INTEGER:
        print_attribute_without_type(p, attr);
        break;
    case SPELL_INTEGERS:
        print(p, "[%D]", attr_ints(attr));
        break;
    case SPELL_CASE:
        put(p, spec->words.at[attr->bits]);
        break;
    case SPELL_ENUM:
        print(p, "<%s>", attr->word);
        break;
    default:
        print_attribute(p, attr);
    }
}

static void print_attribute_element(Form *form, const Element *element)
{
    const AttrSpec *spec = element->attribute;
    Attr *attr = op_attr(form->op, spec->name);
    attr = attr ? attr : spec->fallback;
    if (!attr || spec->class->spelling == SPELL_NOTHING)
        return;
    if (element->kind == ELEMENT_ATTRIBUTE && spec->class->spelling == SPELL_ENUM &&
        form->spacing == AFTER_KEYWORD)
        form->spacing = AFTER_OPENING;
    begin_item(form, AFTER_WORD);
    if (element->kind == ELEMENT_FULL)
        print_attribute(form->p, attr);
    else if (element->kind == ELEMENT_SYMBOL)
        print(form->p, "%@", attr->text);
    else if (element->kind == ELEMENT_KEYWORD && attr->kind != ATTR_SCALAR)
        put(form->p, attr->kind == ATTR_ENUM ? attr->word : attr->text);
    else
        print_spelled(form->p, spec, attr);
}

static void print_mixed_element(Form *form, const Element *element)
{
    Span span = form->spans[element->group];
    if (form->spacing == AFTER_OPERAND)
        form->spacing = AFTER_OPENING;
    begin_item(form, AFTER_WORD);
    put(form->p, element->text);
    print_mixed(form->p, attr_ints(op_attr(form->op, element->attribute->name)),
                operand_range(form->op, span.start, span.count));
    put(form->p, element->close);
}

static void print_trait(Printer *p, NamedAttr entry)
{
    Attr *list = entry.value;
    if (list->kind != ATTR_ARRAY || !list->count || list->items[0]->kind != ATTR_ENUM) {
        print_entry(p, entry);
        return;
    }
    print(p, "%s = [", entry.name);
    for (int i = 0; i < list->count; i++)
        print(p, i ? ", \"%s\"" : "\"%s\"", list->items[i]->word);
    put_char(p, ']');
}

static void print_trait_dict(Form *form, const Element *element)
{
    Attr *attrs = form->op->attrs;
    begin_item(form, AFTER_WORD);
    put_char(form->p, '{');
    for (int i = 0, printed = 0; attrs && i < attrs->count; i++) {
        if (find_word(element->names, attrs->entries[i].name) == NO_INDEX)
            continue;
        put_separator(form->p, printed++);
        print_trait(form->p, attrs->entries[i]);
    }
    put_char(form->p, '}');
}

static bool is_present(const Form *form, const Element *element)
{
    if (element->kind == ELEMENT_REGION)
        return form->op->regions[element->position].first != NULL;
    if (element->kind == ELEMENT_MIXED)
        return attr_ints(op_attr(form->op, element->attribute->name)).count > 0;
    for (int i = 0; i < element->names.count; i++)
        if (op_attr(form->op, element->names.at[i]))
            return true;
    return element->group != NO_INDEX && span_of(form, element->group).count;
}

/* These write their own leading space, if they write anything. */
static void print_self_spaced(Form *form, const Element *element)
{
    size_t before = form->p->out->length;
    if (element->kind == ELEMENT_CUSTOM)
        element->directive->print(form->p, form->op);
    else if (element->kind == ELEMENT_REGION)
        print_region(form->p, &form->op->regions[element->position], true);
    else if (element->kind == ELEMENT_ATTR_DICT)
        print_attr_dict(form->p, form->op);
    else
        print_attr_dict_with_keyword(form->p, form->op);
    if (form->p->out->length != before)
        form->spacing = AFTER_WORD;
}

static void print_sequence(Form *form, const Element *first);

static void print_element(Form *form, const Element *element)
{
    switch (element->kind) {
    case ELEMENT_LITERAL:
        print_literal(form, element->text);
        break;
    case ELEMENT_OPERANDS:
    case ELEMENT_TYPES:
        if (span_of(form, element->group).count)
            begin_item(form, element->kind == ELEMENT_TYPES ? AFTER_WORD : AFTER_OPERAND);
        print_group(form, element->group, element->kind == ELEMENT_TYPES);
        break;
    case ELEMENT_ARROW_TYPES:
        if (!span_of(form, element->group).count)
            break;
        begin_item(form, AFTER_WORD);
        print_arrow_group(form, element->group);
        break;
    case ELEMENT_FUNCTIONAL_TYPE:
        begin_item(form, AFTER_WORD);
        put_char(form->p, '(');
        print_group(form, element->group, true);
        put(form->p, ") ");
        print_arrow_group(form, element->second_group);
        break;
    case ELEMENT_ATTRIBUTE:
    case ELEMENT_FULL:
    case ELEMENT_KEYWORD:
    case ELEMENT_SYMBOL:
        print_attribute_element(form, element);
        break;
    case ELEMENT_MIXED:
        print_mixed_element(form, element);
        break;
    case ELEMENT_TRAIT_DICT:
        print_trait_dict(form, element);
        break;
    case ELEMENT_SUCCESSOR:
        begin_item(form, AFTER_WORD);
        print(form->p, "%b", form->op->successors[element->position]);
        break;
    case ELEMENT_OPTIONAL:
        if (is_present(form, element->anchor))
            print_sequence(form, element->then);
        break;
    default:
        print_self_spaced(form, element);
    }
}

static void print_sequence(Form *form, const Element *first)
{
    for (const Element *element = first; element; element = element->next)
        print_element(form, element);
}

void print_custom_form(Printer *p, Op *op)
{
    Form form = {.p = p, .op = op, .row = row_of(op->info)};
    locate_groups(form.row, op, form.spans);
    print_sequence(&form, form.row->format);
}
