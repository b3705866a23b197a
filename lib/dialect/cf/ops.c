/* The cf dialect: branches between the blocks of a region, and assertions. */
#include "dialect/ops.h"
#include "ir/syntax/format.h"

/* `: ^bb1(%a : T)`; returns how many values it passes. */
static int parse_destination(Parser *p, const char *group)
{
    expect(p, ":");
    parse_successor(p);
    if (!accept(p, "("))
        return 0;
    Values values = parse_typed_operands(p);
    expect(p, ")");
    add_operands(p, group, values);
    return values.count;
}

static Attr *case_values_attr(Type *type, Ints values)
{
    void *data = NEW_ARRAY(Bits, values.count);
    for (int i = 0; i < values.count; i++)
        bits_store(type, data, i, bits_from_int(type, values.at[i]));
    return values.count ? elements_attr(vector_type(INTS(values.count), type), data) : NULL;
}

static void parse_cases(Parser *p)
{
    Type *type = assembled_types(p, "flag").at[0];
    if (!is_integer(type))
        syntax_error(p, here(p), "'cf.switch' needs an integer, not %s", type_text(type));
    Ints values = {0}, sizes = {0};
    expect(p, "[");
    expect(p, "default");
    parse_destination(p, "by_default");
    while (list_next(p, "]")) {
        PUSH(values, parse_integer(p));
        PUSH(sizes, parse_destination(p, "by_case"));
    }
    add_attribute(p, "case_values", case_values_attr(type, values));
    add_attribute(p, "case_operand_segments", dense_array_attr(32, sizes));
}

static void print_destination(Printer *p, Block *block, Values values)
{
    print(p, ": %b", block);
    if (!values.count)
        return;
    print(p, "(");
    print_typed_operands(p, values);
    print(p, ")");
}

static void print_cases(Printer *p, Op *op)
{
    Ints values = attr_ints(op_attr(op, "case_values"));
    Ints sizes = attr_ints(op_attr(op, "case_operand_segments"));
    print(p, " [");
    print_newline(p);
    print(p, "  default");
    print_destination(p, op->successors[0], operand_group(op, "by_default"));
    for (int i = 0, start = segment_start(op, 2); i < values.count; start += (int)sizes.at[i++]) {
        print(p, ",");
        print_newline(p);
        print(p, "  %d", values.at[i]);
        print_destination(p, op->successors[1 + i], operand_range(op, start, (int)sizes.at[i]));
    }
    print_newline(p);
    print(p, "]");
}

static const Directive directives[] = {{"cases", parse_cases, print_cases}, {0}};

static bool verify_destination(Op *op, Diagnostic *error, int successor, Values values)
{
    return verify_value_types(op, error, "values for its destination", values,
                              types_of(op->successors[successor]->arguments));
}

static bool verify_branch(Op *op, Diagnostic *error)
{
    return verify_destination(op, error, 0, op_operands(op));
}

static bool verify_conditional_branch(Op *op, Diagnostic *error)
{
    Attr *weights = op_attr(op, "branch_weights");
    REQUIRE(!weights || weights->count == 2, "needs two weights");
    return verify_destination(op, error, 0, operand_group(op, "if_true")) &&
           verify_destination(op, error, 1, operand_group(op, "if_false"));
}

static bool verify_switch(Op *op, Diagnostic *error)
{
    Attr *values = op_attr(op, "case_values");
    Ints sizes = attr_ints(op_attr(op, "case_operand_segments"));
    int cases = op->num_successors - 1, start = segment_start(op, 2);
    REQUIRE(sizes.count == cases && (values ? element_count(values->type) : 0) == cases,
            "needs a value and a number of operands for each of its %d cases", cases);
    REQUIRE(!values || (values->data && values->type->element == operand(op, 0)->type),
            "needs case values of its flag's type");
    for (int i = 0; i < cases; start += (int)sizes.at[i++]) {
        REQUIRE(sizes.at[i] >= 0 && sizes.at[i] <= op->num_operands - start,
                "has too few operands for its cases");
        if (!verify_destination(op, error, 1 + i, operand_range(op, start, (int)sizes.at[i])))
            return false;
    }
    REQUIRE(start == op->num_operands, "has too many operands for its cases");
    return verify_destination(op, error, 0, operand_group(op, "by_default"));
}

#define OP DEFINE_OP
#include "dialect/cf/ops.def"
