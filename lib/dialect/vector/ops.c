/* The vector dialect: what its text leaves out, such as result types and default maps. */
#include "dialect/arith/rows.h"
#include "dialect/math/evaluate.h"
#include "dialect/vector/fold.h"
#include "dialect/vector/verify.h"
#include "ir/capacity.h"

static Type *expect_vector(Parser *p, Location start, Type *type)
{
    if (!is_vector(type))
        syntax_error(p, start, "expected a vector type, found %s", type_text(type));
    return type;
}

static Type *parse_group_type(Parser *p, const char *group, bool may_be_scalar)
{
    Location start = here(p);
    Type *type = parse_type(p);
    add_type(p, group, type);
    return may_be_scalar && is_scalar(type) ? type : expect_vector(p, start, type);
}

/* The result is `rows` times `row`, which is a scalar or a vector. */
static void add_stacked_result(Parser *p, Location start, int64_t rows, bool scalable, Type *row)
{
    Ints shape = INTS(rows);
    PUSH_ALL(shape, shape_of(row));
    if (rows == 0 || shape.count > MAX_RANK || ints_product(shape) > MAX_VECTOR_ELEMENTS)
        syntax_error(p, start,
                     "the result has shape [%s]; a vector has 1 to %d elements in up to %d dims",
                     ints_text(shape), MAX_VECTOR_ELEMENTS, MAX_RANK);
    struct TypeData stacked = *vector_type(shape, element_of(row));
    stacked.scalable = row->scalable << 1 | scalable;
    add_type(p, "result", type_intern(stacked));
}

static void parse_shuffle_types(Parser *p)
{
    Location start = here(p);
    Type *row = indexed_type(parse_group_type(p, "lhs", false), 1);
    expect(p, ",");
    parse_group_type(p, "rhs", false);
    add_stacked_result(p, start, assembled_attribute(p, "mask")->count, false, row);
}

static void parse_outer_types(Parser *p)
{
    Location start = here(p);
    Type *lhs = parse_group_type(p, "lhs", false);
    expect(p, ",");
    Type *rhs = parse_group_type(p, "rhs", true);
    add_stacked_result(p, start, element_count(lhs), lhs->scalable, rhs);
}

/* MLIR lets the accumulator's type follow those of the factors, and ignores it. */
static void parse_factor_types(Parser *p)
{
    parse_group_type(p, "lhs", false);
    expect(p, ",");
    parse_group_type(p, "rhs", false);
    if (accept(p, ","))
        parse_type(p);
}

static void print_both_types(Printer *p, Op *op)
{
    print(p, " %t, %t", operand(op, 0)->type, operand(op, 1)->type);
}

static void parse_split_type(Parser *p)
{
    Type *vector = parse_group_type(p, "source", false);
    add_types(p, "elements", repeated_type(vector->element, (int)element_count(vector)));
}

static void print_split_type(Printer *p, Op *op)
{
    print(p, " %t", operand(op, 0)->type);
}

/* `f32 from vector<4xf32>`. Before MLIR 18 only the source's type was written. */
static void parse_extract_types(Parser *p)
{
    Location start = here(p);
    Type *type = parse_type(p);
    if (accept(p, "from")) {
        parse_group_type(p, "source", false);
    } else {
        add_type(p, "source", expect_vector(p, start, type));
        type = indexed_type(type, assembled_attribute(p, "static_position")->count);
    }
    add_type(p, "result", type);
}

static void print_extract_types(Printer *p, Op *op)
{
    print(p, " %t from %t", result(op, 0)->type, operand(op, 0)->type);
}

static bool normalize_transfer(Op *op, Diagnostic *error)
{
    Type *base = operand_named(op, "base")->type;
    Type *vector = has_trait(op, READS) ? result(op, 0)->type : operand(op, 0)->type;
    if (!op_attr(op, "permutation_map")) {
        int count = vector->rank - base->element->rank;
        REQUIRE(count >= 0 && count <= base->rank, "needs a permutation_map between %s and %s",
                type_text(base), type_text(vector));
        set_attr(op, "permutation_map", map_attr(minor_identity_map(base->rank, count)));
    }
    if (!op_attr(op, "in_bounds")) {
        int count = op_attr(op, "permutation_map")->map->count;
        set_attr(op, "in_bounds", bool_array_attr(ints_filled(count, false)));
    }
    return true;
}

static void print_transfer_attrs(Printer *p, Op *op)
{
    Attr *shown = op->attrs;
    if (map_is_minor_identity(op_attr(op, "permutation_map")->map))
        shown = dictionary_with(shown, "permutation_map", NULL);
    if (ints_find(attr_ints(op_attr(op, "in_bounds")), true) < 0)
        shown = dictionary_with(shown, "in_bounds", NULL);
    print_attr_dict_of(p, op, shown, NULL);
}

/* A yield that the text leaves out passes on the results of the masked op. */
static bool normalize_mask(Op *op, Diagnostic *error)
{
    (void)error;
    Op *last = op->num_regions && op_body(op) ? op_body(op)->last : NULL;
    if (last && last->kind == VECTOR_YIELD && !last->num_operands && last->previous)
        set_operands(last, op_results(last->previous));
    return true;
}

static bool verify_yield(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, VECTOR_MASK);
}

/* `str` may also follow the punctuation. */
static void parse_ending(Parser *p)
{
    if (accept(p, "str"))
        add_attribute(p, "stringLiteral", parse_attribute(p));
}

/* With nothing after its name, the op would take the next line's result for its operand. */
static void print_ending(Printer *p, Op *op)
{
    if (!op->num_operands && !op_attr(op, "stringLiteral") && !op_attr(op, "punctuation"))
        print(p, " punctuation <newline>");
}

static const Directive directives[] = {
    {"shuffle_types", parse_shuffle_types, print_both_types},
    {"outer_types", parse_outer_types, print_both_types},
    {"factor_types", parse_factor_types, print_both_types},
    {"split_type", parse_split_type, print_split_type},
    {"extract_types", parse_extract_types, print_extract_types},
    {"transfer_attrs", parse_attr_dict, print_transfer_attrs},
    {"ending", parse_ending, print_ending},
    {0},
};

#define OP DEFINE_OP
#include "dialect/vector/ops.def"
