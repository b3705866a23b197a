/* Reads affine expressions, maps and integer sets, just as they are written. */
#include "ir/syntax/negation.h"
#include "ir/syntax/parser_state.h"
#include "support/integer.h"

/* The leaves are either the names in `p->map_inputs`, dims first, or values. */
typedef struct {
    Parser *p;
    int num_dims;
    Values *dims, *symbols;
} Leaves;

typedef struct {
    Expr *expr;
    int depth;
    bool has_dims;
} Parsed;

static Parsed parse_sum(const Leaves *leaves);

static void check_inputs(Parser *p, int count)
{
    if (count > MAX_MAP_INPUTS)
        syntax_error(p, p->at, "a map can have at most %d dims and symbols", MAX_MAP_INPUTS);
}

static int position_of_value(Parser *p, Values *values)
{
    Value *value = parse_operand(p);
    for (int i = 0; i < values->count; i++)
        if (values->at[i] == value)
            return i;
    PUSH(*values, value);
    check_inputs(p, values->count);
    return values->count - 1;
}

static Expr *parse_value_leaf(const Leaves *leaves)
{
    Parser *p = leaves->p;
    if (!accept(p, "symbol"))
        return expr_dim(position_of_value(p, leaves->dims));
    expect(p, "(");
    Expr *symbol = expr_symbol(position_of_value(p, leaves->symbols));
    expect(p, ")");
    return symbol;
}

static Expr *parse_named_leaf(const Leaves *leaves)
{
    Parser *p = leaves->p;
    Location location = p->at;
    if (!starts_keyword(*p->at))
        expected(p, "a dim, a symbol or an integer");
    const char *name = parse_keyword(p);
    int position = find_word(p->map_inputs, name);
    if (position == NO_INDEX)
        syntax_error(p, location, "'%s' is not among the dims and symbols of this map", name);
    return position < leaves->num_dims ? expr_dim(position)
                                       : expr_symbol(position - leaves->num_dims);
}

static Parsed negated(Parsed operand)
{
    Expr *expr = written_negation(operand.expr);
    return (Parsed){expr, operand.depth + (expr->lhs == operand.expr), operand.has_dims};
}

static Parsed parse_factor(const Leaves *leaves)
{
    Parser *p = leaves->p;
    Parsed parsed = {0};
    descend(p);
    if (accept(p, "(")) {
        parsed = parse_sum(leaves);
        expect(p, ")");
    } else if (accept(p, "-")) {
        parsed = negated(parse_factor(leaves));
    } else {
        parsed.expr = is_digit(*p->at) ? expr_constant(parse_integer(p))
                      : leaves->dims   ? parse_value_leaf(leaves)
                                       : parse_named_leaf(leaves);
        parsed.has_dims = parsed.expr->kind == EXPR_DIM;
    }
    ascend(p);
    return parsed;
}

static Parsed combined(Parser *p, Location location, ExprKind kind, Parsed lhs, Parsed rhs)
{
    int depth = 1 + (int)max_int(lhs.depth, rhs.depth);
    if (depth > MAX_NESTING)
        syntax_error(p, location,
                     "this expression is more than %d operators deep, which is the limit",
                     MAX_NESTING);
    if (kind != EXPR_ADD && rhs.has_dims && (kind != EXPR_MUL || lhs.has_dims))
        syntax_error(p, location, "this is not affine: %s must be made of constants and symbols",
                     kind == EXPR_MUL ? "one factor" : "a divisor");
    return (Parsed){expr_node(kind, lhs.expr, rhs.expr), depth, lhs.has_dims || rhs.has_dims};
}

static Parsed parse_product(const Leaves *leaves)
{
    static const char *const operators[] = {[EXPR_MUL] = "*",
                                            [EXPR_FLOORDIV] = "floordiv",
                                            [EXPR_CEILDIV] = "ceildiv",
                                            [EXPR_MOD] = "mod"};
    Parser *p = leaves->p;
    for (Parsed product = parse_factor(leaves);;) {
        Location location = p->at;
        int kind = EXPR_MUL;
        while (kind <= EXPR_MOD && !accept(p, operators[kind]))
            kind++;
        if (kind > EXPR_MOD)
            return product;
        product = combined(p, location, (ExprKind)kind, product, parse_factor(leaves));
    }
}

static Parsed parse_sum(const Leaves *leaves)
{
    Parser *p = leaves->p;
    for (Parsed sum = parse_product(leaves);;) {
        Location location = p->at;
        if (accept(p, "+"))
            sum = combined(p, location, EXPR_ADD, sum, parse_product(leaves));
        else if (accept(p, "-"))
            sum = combined(p, location, EXPR_ADD, sum, negated(parse_product(leaves)));
        else
            return sum;
    }
}

Expr *parse_expr_of_values(Parser *p, Values *dims, Values *symbols)
{
    return parse_sum(&(Leaves){p, 0, dims, symbols}).expr;
}

static void parse_input_names(Parser *p, const char *open, const char *close)
{
    FOR_LIST (p, open, close) {
        Location location = p->at;
        const char *name = parse_keyword(p);
        if (find_word(p->map_inputs, name) != NO_INDEX)
            syntax_error(p, location, "'%s' is declared twice in this map", name);
        PUSH(p->map_inputs, name);
        check_inputs(p, p->map_inputs.count);
    }
}

/* `<(d0, d1)[s0]` */
static Leaves begin_map(Parser *p)
{
    p->map_inputs.count = p->expr_stack.count = 0;
    expect(p, "<");
    parse_input_names(p, "(", ")");
    Leaves leaves = {.p = p, .num_dims = p->map_inputs.count};
    if (peek(p, "["))
        parse_input_names(p, "[", "]");
    return leaves;
}

static AffineMap *end_map(const Leaves *leaves)
{
    Parser *p = leaves->p;
    expect(p, ">");
    return affine_map(leaves->num_dims, p->map_inputs.count - leaves->num_dims, p->expr_stack);
}

Attr *parse_affine_map(Parser *p)
{
    Leaves leaves = begin_map(p);
    expect(p, "->");
    FOR_LIST (p, "(", ")")
        PUSH(p->expr_stack, parse_sum(&leaves).expr);
    return map_attr(end_map(&leaves));
}

/* As an expression that is compared with 0. */
static Expr *parse_constraint(const Leaves *leaves, bool *is_equality)
{
    Parser *p = leaves->p;
    Parsed lhs = parse_sum(leaves);
    Location location = p->at;
    bool at_most = accept(p, "<=");
    *is_equality = !at_most && accept(p, "==");
    if (!at_most && !*is_equality && !accept(p, ">="))
        expected(p, "'>=', '<=' or '=='");
    Parsed rhs = parse_sum(leaves);
    Parsed greater = at_most ? rhs : lhs, lesser = at_most ? lhs : rhs;
    return expr_is(lesser.expr, 0) ? greater.expr
                                   : combined(p, location, EXPR_ADD, greater, negated(lesser)).expr;
}

Attr *parse_integer_set(Parser *p)
{
    Leaves leaves = begin_map(p);
    Bits equalities = 0;
    expect(p, ":");
    FOR_LIST (p, "(", ")") {
        if (p->expr_stack.count == MAX_SET_CONSTRAINTS)
            syntax_error(p, p->at, "a set can have at most %d constraints", MAX_SET_CONSTRAINTS);
        bool is_equality;
        Expr *constraint = parse_constraint(&leaves, &is_equality);
        equalities |= (Bits)is_equality << p->expr_stack.count;
        PUSH(p->expr_stack, constraint);
    }
    return attr_intern(
        (struct AttrData){.kind = ATTR_INTEGER_SET, .bits = equalities, .map = end_map(&leaves)});
}
