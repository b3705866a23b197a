/* The irregular syntax of linalg ops. */
#include <string.h>

#include "dialect/linalg/hooks.h"
#include "dialect/linalg/structured.h"
#include "ir/syntax/row.h"

/* A second place where attributes may stand. They are printed in the first. */
static void print_nothing(Printer *p, Op *op)
{
    (void)p;
    (void)op;
}

/* `attrs = {...}` */
static void parse_extra_attrs(Parser *p)
{
    if (!accept(p, "attrs"))
        return;
    expect(p, "=");
    parse_attr_dict(p);
}

static void print_extra_attrs(Printer *p, Op *op)
{
    print_attr_dict_of(p, op, op->attrs, "attrs =");
}

/* `{ arith.addf }` is short for a body of that one op. */
typedef struct {
    const OpInfo *info;
    Attr *attrs;
    Location location;
} ShortBody;

static ShortBody parse_short_body(Parser *p)
{
    ShortBody body = {0};
    if (!accept(p, "{"))
        return body;
    body.location = here(p);
    const char *name = parse_keyword(p);
    body.info = find_op(name);
    if (!body.info || body.info != op_table[body.info->kind] || !(body.info->traits & ELEMENTWISE))
        syntax_error(p, body.location, "expected a scalar op such as arith.addf, found '%s'", name);
    body.attrs = peek(p, "{") ? parse_attribute(p) : NULL;
    expect(p, "}");
    return body;
}

/* A map's op takes the inputs; a reduction's takes the init first. */
static void build_short_body(Parser *p, ShortBody body, Values operands, bool takes_init)
{
    Block *block = region_add_block(add_region(p), NO_TYPES);
    add_element_arguments(block, operands, operands.count - 1);
    Values arguments = {0};
    if (takes_init)
        PUSH(arguments, LAST(block->arguments));
    for (int i = 0; i < operands.count - 1; i++)
        PUSH(arguments, block->arguments.at[i]);
    Builder *at = builder_at_end(block, body.location);
    Op *op = build(at, body.info->kind, arguments, TYPES(LAST(block->arguments)->type), body.attrs);
    build(at, LINALG_YIELD, op_results(op), NO_TYPES, NULL);
}

/* `(%in: f32, %out: f32) {...}` */
static void parse_long_body(Parser *p)
{
    Values arguments = {0};
    FOR_LIST (p, "(", ")") {
        PUSH(arguments, parse_argument(p));
        expect(p, ":");
        LAST(arguments)->type = parse_type(p);
        skip_location(p);
    }
    parse_region(p, arguments);
}

static Values parse_group(Parser *p, const char *keyword, const char *group)
{
    expect(p, keyword);
    expect(p, "(");
    Values values = parse_typed_operands(p);
    expect(p, ")");
    add_operands(p, group, values);
    add_types(p, group, types_of(values));
    return values;
}

static void parse_map_or_reduce(Parser *p)
{
    bool reduces = !strcmp(assembled_name(p), LINALG_REDUCE_info.name);
    ShortBody body = parse_short_body(p);
    Values operands = peek(p, "ins") ? parse_group(p, "ins", "inputs") : NO_VALUES;
    Location outs = here(p);
    Values inits = parse_group(p, "outs", "inits");
    if (!inits.count)
        syntax_error(p, outs, "expected a value in 'outs'");
    PUSH_ALL(operands, inits);
    add_types(p, "values", structured_result_types(inits));
    if (reduces) {
        expect(p, "dimensions");
        expect(p, "=");
        add_attribute(p, "dimensions", dense_array_attr(64, parse_integers(p)));
    }
    parse_attr_dict(p);
    if (body.info)
        build_short_body(p, body, operands, reduces);
    else
        parse_long_body(p);
}

static void print_group(Printer *p, const char *keyword, Values values)
{
    if (!values.count)
        return;
    print(p, " %s(", keyword);
    print_typed_operands(p, values);
    print(p, ")");
}

static void print_map_or_reduce(Printer *p, Op *op)
{
    int inputs = input_count(op);
    print_group(p, "ins", operand_range(op, 0, inputs));
    print_group(p, "outs", operand_range(op, inputs, op->num_operands - inputs));
    if (op->kind == LINALG_REDUCE)
        print(p, " dimensions = [%D]", attr_ints(op_attr(op, "dimensions")));
    print_attr_dict(p, op);
    Values arguments = op_body(op)->arguments;
    for (int i = 0; i < arguments.count; i++)
        print(p, i ? ", %v: %t" : " (%v: %t", arguments.at[i], arguments.at[i]->type);
    print(p, ")");
    print_region(p, &op->regions[0], false);
}

const Directive linalg_directives[] = {
    {"more_attrs", parse_attr_dict, print_nothing},
    {"extra_attrs", parse_extra_attrs, print_extra_attrs},
    {"map_or_reduce", parse_map_or_reduce, print_map_or_reduce},
    {0},
};
