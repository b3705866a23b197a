/* The arith dialect: the checks and the syntax that its rows cannot state. */
#include <string.h>

#include "dialect/arith/rows.h"

bool takes_floats(OpKind kind)
{
    return strstr(op_table[kind]->operands, FLOATS) != NULL;
}

static bool verify_constant(Op *op, Diagnostic *error)
{
    Type *type = result(op, 0)->type;
    REQUIRE(type->signedness == SIGNLESS, "needs a signless integer type, not %s", type_text(type));
    REQUIRE(!type->scalable || op_attr(op, "value")->count == 1,
            "of a scalable vector needs one value for all elements");
    return true;
}

static bool have_one_shape(Type *a, Type *b)
{
    return with_element(a, element_of(b)) == b;
}

bool verify_same_shapes(Op *op, Diagnostic *error)
{
    Type *to = result(op, 0)->type;
    for (int i = 0; i < op->num_operands; i++)
        REQUIRE(have_one_shape(operand(op, i)->type, to), "needs %s and %s to have one shape",
                type_text(operand(op, i)->type), type_text(to));
    return true;
}

static bool verify_cast(Op *op, Diagnostic *error, bool holds, const char *rule)
{
    REQUIRE(holds, "cannot cast %s to %s: %s", type_text(operand(op, 0)->type),
            type_text(result(op, 0)->type), rule);
    return verify_same_shapes(op, error);
}

static int added_bits(const Op *op)
{
    return result_element(op)->width - operand_element(op, 0)->width;
}

static bool verify_widening(Op *op, Diagnostic *error)
{
    return verify_cast(op, error, added_bits(op) > 0, "the result must be wider");
}

static bool verify_narrowing(Op *op, Diagnostic *error)
{
    return verify_cast(op, error, added_bits(op) < 0, "the result must be narrower");
}

static bool verify_same_width(Op *op, Diagnostic *error)
{
    return verify_cast(op, error, added_bits(op) == 0, "the widths must be equal");
}

bool verify_index_cast(Op *op, Diagnostic *error)
{
    return verify_cast(op, error, is_index(operand_element(op, 0)) != is_index(result_element(op)),
                       "one must be index and the other an integer");
}

static bool verify_select(Op *op, Diagnostic *error)
{
    return !is_shaped(operand(op, 0)->type) || verify_same_shapes(op, error);
}

/* `T`, or `vector<4xi1>, T` where the condition is not a scalar. */
static void parse_select_types(Parser *p)
{
    Type *first = parse_type(p);
    bool has_two = accept(p, ",");
    add_type(p, "condition", has_two ? first : integer_type(1));
    add_type(p, "true_value", has_two ? parse_type(p) : first);
}

static void print_select_types(Printer *p, Op *op)
{
    if (is_shaped(operand(op, 0)->type))
        print(p, " %t,", operand(op, 0)->type);
    print(p, " %t", result(op, 0)->type);
}

static const Directive directives[] = {
    {"select_types", parse_select_types, print_select_types},
    {0},
};

#define OP DEFINE_OP
#include "dialect/arith/ops.def"
