/* Compiles a row's format string to the list of elements that the parser and printer walk. */
#include <string.h>

#include "ir/syntax/row.h"
#include "support/intern.h"

typedef struct {
    Row *row;
    RowText text;
    int regions, successors;
} Compiler;

static const struct {
    const char *name;
    ElementKind kind;
    int groups; /* among its arguments */
    bool needs_attribute;
    const char *open, *close;
} directives[] = {
    {"type", ELEMENT_TYPES, 1, false, NULL, NULL},
    {"arrow-types", ELEMENT_ARROW_TYPES, 1, false, NULL, NULL},
    {"functional-type", ELEMENT_FUNCTIONAL_TYPE, 2, false, NULL, NULL},
    {"attr-dict", ELEMENT_ATTR_DICT, 0, false, NULL, NULL},
    {"attr-dict-with-keyword", ELEMENT_ATTR_DICT_WITH_KEYWORD, 0, false, NULL, NULL},
    {"trait-dict", ELEMENT_TRAIT_DICT, 0, false, NULL, NULL},
    {"full", ELEMENT_FULL, 0, true, NULL, NULL},
    {"keyword", ELEMENT_KEYWORD, 0, true, NULL, NULL},
    {"symbol", ELEMENT_SYMBOL, 0, true, NULL, NULL},
    {"mixed", ELEMENT_MIXED, 1, true, "[", "]"},
    {"mixed-parens", ELEMENT_MIXED, 1, true, "(", ")"},
    {"region", ELEMENT_REGION, 0, false, NULL, NULL},
    {"successor", ELEMENT_SUCCESSOR, 0, false, NULL, NULL},
    {"custom", ELEMENT_CUSTOM, 0, false, NULL, NULL},
};

static void add_group(Element *element, int group)
{
    *(element->group == NO_INDEX ? &element->group : &element->second_group) = group;
}

static void compile_argument(Compiler *c, Element *element)
{
    if (!row_accept(&c->text, "$")) {
        bool is_operands = row_accept(&c->text, "operands");
        if (!is_operands)
            row_expect(&c->text, "results");
        add_group(element, is_operands ? ALL_OPERANDS : ALL_RESULTS);
        return;
    }
    const char *name = row_word(&c->text);
    int group = find_group(c->row, name);
    if (group != NO_INDEX) {
        add_group(element, group);
        return;
    }
    if (!element->attribute)
        element->attribute = find_attr_spec(c->row, name);
    PUSH(element->names, name);
    PUSH(c->row->spelled, name);
}

static const Directive *compile_custom_name(Compiler *c)
{
    row_expect(&c->text, "<");
    const char *name = row_word(&c->text);
    const Directive *directive = c->row->info->directives;
    while (directive && directive->name && strcmp(directive->name, name) != 0)
        directive++;
    row_require(&c->text, directive && directive->name, "a directive of the row before this");
    row_expect(&c->text, ">");
    return directive;
}

static void compile_directive(Compiler *c, Element *element)
{
    const char *name = row_word(&c->text);
    int i = 0;
    while (i < COUNT_OF(directives) && strcmp(directives[i].name, name) != 0)
        i++;
    row_require(&c->text, i < COUNT_OF(directives), "a directive before this");
    element->kind = directives[i].kind;
    element->text = directives[i].open;
    element->close = directives[i].close;
    if (element->kind == ELEMENT_CUSTOM)
        element->directive = compile_custom_name(c);
    /* After a space, a parenthesis opens an optional part. */
    if (*c->text.at == '(' && row_accept(&c->text, "("))
        while (!row_accept(&c->text, ")")) {
            compile_argument(c, element);
            row_accept(&c->text, ",");
        }
    int groups = (element->group != NO_INDEX) + (element->second_group != NO_INDEX);
    row_require(&c->text, groups >= directives[i].groups, "a group before this");
    row_require(&c->text, element->attribute || !directives[i].needs_attribute,
                "a declared attribute before this");
}

static Element *compile_sequence(Compiler *c, Element *optional);

static void compile_optional(Compiler *c, Element *element)
{
    element->kind = ELEMENT_OPTIONAL;
    element->then = compile_sequence(c, element);
    row_expect(&c->text, "?");
    row_require(&c->text, element->anchor, "an anchor before this");
}

static void compile_literal(Compiler *c, Element *element)
{
    size_t length = strcspn(c->text.at, "`");
    element->kind = ELEMENT_LITERAL;
    element->text = intern(c->text.at, length);
    c->text.at += length;
    row_expect(&c->text, "`");
}

static void compile_variable(Compiler *c, Element *element)
{
    compile_argument(c, element);
    element->kind = element->attribute ? ELEMENT_ATTRIBUTE : ELEMENT_OPERANDS;
    bool is_operand = element->group >= 0 && element->group < c->row->num_operand_groups;
    row_require(&c->text, element->attribute || is_operand, "a declared name before this");
}

static Element *compile_element(Compiler *c)
{
    Element *element = NEW(Element);
    element->group = element->second_group = NO_INDEX;
    if (row_accept(&c->text, "`"))
        compile_literal(c, element);
    else if (row_accept(&c->text, "("))
        compile_optional(c, element);
    else if (*c->text.at == '$')
        compile_variable(c, element);
    else
        compile_directive(c, element);
    if (element->kind == ELEMENT_REGION)
        element->position = c->regions++;
    if (element->kind == ELEMENT_SUCCESSOR)
        element->position = c->successors++;
    if (element->kind == ELEMENT_MIXED)
        PUSH(c->row->mixed_lists, element);
    return element;
}

/* To the end of the format, or through the parenthesis that closes `optional`. */
static Element *compile_sequence(Compiler *c, Element *optional)
{
    Element *first = NULL, **link = &first;
    while (!(row_accept(&c->text, ")") && optional) && *c->text.at) {
        *link = compile_element(c);
        if (row_accept(&c->text, "^") && optional)
            optional->anchor = *link;
        link = &(*link)->next;
    }
    return first;
}

void compile_format(Row *row)
{
    if (row->has_segments)
        PUSH(row->spelled, intern_string("operandSegmentSizes"));
    row->format = compile_sequence(&(Compiler){row, {row->info, row->info->format}, 0, 0}, NULL);
}
