/* Reads a formula and builds its ops in one pass, picking each op from its operands' types. */
#include "dialect/linalg/formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "dialect/arith/build.h"
#include "dialect/linalg/named.h"
#include "dialect/linalg/structured.h"
#include "ir/syntax.h"
#include "support/intern.h"

#define UNDEFINED OP_KIND_COUNT

typedef struct {
    const char *name;
    int arity;
    OpKind on_floats, on_integers, on_bools;
} Function;

static const Function functions[] = {
    {"abs", 1, MATH_ABSF, UNDEFINED, UNDEFINED},
    {"ceil", 1, MATH_CEIL, UNDEFINED, UNDEFINED},
    {"erf", 1, MATH_ERF, UNDEFINED, UNDEFINED},
    {"exp", 1, MATH_EXP, UNDEFINED, UNDEFINED},
    {"floor", 1, MATH_FLOOR, UNDEFINED, UNDEFINED},
    {"log", 1, MATH_LOG, UNDEFINED, UNDEFINED},
    {"negf", 1, ARITH_NEGF, UNDEFINED, UNDEFINED},
    {"reciprocal", 1, ARITH_DIVF, UNDEFINED, UNDEFINED},
    {"round", 1, MATH_ROUND, UNDEFINED, UNDEFINED},
    {"rsqrt", 1, MATH_RSQRT, UNDEFINED, UNDEFINED},
    {"sqrt", 1, MATH_SQRT, UNDEFINED, UNDEFINED},
    {"square", 1, ARITH_MULF, UNDEFINED, UNDEFINED},
    {"tanh", 1, MATH_TANH, UNDEFINED, UNDEFINED},
    {"add", 2, ARITH_ADDF, ARITH_ADDI, ARITH_ORI},
    {"sub", 2, ARITH_SUBF, ARITH_SUBI, UNDEFINED},
    {"mul", 2, ARITH_MULF, ARITH_MULI, ARITH_ANDI},
    {"div", 2, ARITH_DIVF, ARITH_DIVSI, UNDEFINED},
    {"div_unsigned", 2, UNDEFINED, ARITH_DIVUI, UNDEFINED},
    {"max_signed", 2, ARITH_MAXIMUMF, ARITH_MAXSI, ARITH_MAXSI},
    {"min_signed", 2, ARITH_MINIMUMF, ARITH_MINSI, ARITH_MINSI},
    {"max_unsigned", 2, UNDEFINED, ARITH_MAXUI, UNDEFINED},
    {"min_unsigned", 2, UNDEFINED, ARITH_MINUI, UNDEFINED},
    {"powf", 2, MATH_POWF, UNDEFINED, UNDEFINED},
    {"select", 3, ARITH_SELECT, ARITH_SELECT, ARITH_SELECT},
};

typedef struct {
    const Op *op;
    Builder at;
    Diagnostic *error;
} Formula;

static const Function *find_function(const char *name)
{
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(functions[i].name, name))
            return &functions[i];
    return NULL;
}

const char *function_name(int index)
{
    return index < COUNT_OF(functions) ? functions[index].name : NULL;
}

int function_arity(const char *name)
{
    const Function *function = find_function(name);
    return function ? function->arity : 0;
}

const char *function_formula(const char *name)
{
    return formatted("%s(%.*s)", name, 2 * function_arity(name) - 1, "a,b,c");
}

static Value *add_op(Formula *f, OpKind kind, Values operands, Type *type, Attr *attrs)
{
    return result(build(&f->at, kind, operands, TYPES(type), attrs), 0);
}

static Value *add_constant(Formula *f, Attr *value)
{
    return add_op(f, ARITH_CONSTANT, NO_VALUES, value->type, ATTRS({"value", value}));
}

static Value *convert(Formula *f, Value *value, Type *to, bool is_unsigned)
{
    if (value->type == to)
        return value;
    OpKind kind = conversion_kind(value->type, to, is_unsigned);
    if (kind != UNDEFINED)
        return add_op(f, kind, VALUES(value), to, NULL);
    fail(f->error, f->op->location, "%s cannot convert %s elements to %s; use a linalg.generic",
         f->op->name, type_text(value->type), type_text(to));
    return NULL;
}

static Value *apply_conversion(Formula *f, const char *name, Value *value)
{
    Attr *cast = op_attr(f->op, "cast");
    bool is_unsigned = !strcmp(name, "cast") ? cast == enum_attr("linalg.type_fn", "cast_unsigned")
                                             : !strcmp(name, "unsigned");
    Type *to = !strcmp(name, "i32")   ? integer_type(32)
               : !strcmp(name, "f64") ? float_type(TYPE_F64)
                                      : LAST(f->at.block->arguments)->type;
    return convert(f, value, to, is_unsigned);
}

static OpKind op_for(const Function *function, Type *type)
{
    if (is_float(type) || function->on_floats == ARITH_SELECT)
        return function->on_floats;
    if (!is_signless(type))
        return UNDEFINED;
    return type->width == 1 ? function->on_bools : function->on_integers;
}

static bool check_arguments(Formula *f, const Function *function, Values arguments)
{
    Type *type = LAST(arguments)->type;
    if (op_for(function, type) == UNDEFINED)
        return fail(f->error, f->op->location,
                    "%s: %s is not defined for %s elements; use a linalg.generic", f->op->name,
                    function->name, type_text(type));
    for (int i = 0; i < arguments.count; i++) {
        Type *expected = arguments.count == 3 && i == 0 ? integer_type(1) : type;
        if (arguments.at[i]->type != expected)
            return fail(f->error, f->op->location,
                        "%s: %s takes %s where it is given %s; convert the elements first",
                        f->op->name, function->name, type_text(expected),
                        type_text(arguments.at[i]->type));
    }
    return true;
}

static Value *apply_function(Formula *f, const Function *function, Values arguments)
{
    if (!check_arguments(f, function, arguments))
        return NULL;
    Value *last = LAST(arguments);
    OpKind kind = op_for(function, last->type);
    /* The square and the reciprocal supply their op's other operand. */
    if (function->arity == 1 && (kind == ARITH_MULF || kind == ARITH_DIVF)) {
        Value *first = kind == ARITH_MULF ? last : add_constant(f, float_attr(last->type, 1));
        return add_op(f, kind, VALUES(first, last), last->type, NULL);
    }
    return add_op(f, kind, arguments, last->type, NULL);
}

static Value *read_term(Formula *f, const char **cursor);

static Value *read_leaf(Formula *f, const char *word)
{
    Values arguments = f->at.block->arguments;
    if (isdigit((unsigned char)*word))
        return add_constant(f, strchr(word, '.')
                                   ? float_attr(float_type(TYPE_F64), strtod(word, NULL))
                                   : i64_attr(strtol(word, NULL, 10)));
    if (!word[1])
        return arguments.at[*word - 'a'];
    if (!strcmp(word, "out"))
        return LAST(arguments);
    if (!strncmp(word, "loop", 4))
        return add_op(f, LINALG_INDEX, NO_VALUES, index_type(),
                      ATTRS({"dim", i64_attr(word[4] - '0')}));
    const char *formula = find_formula(word);
    return read_term(f, &formula);
}

static Value *read_term(Formula *f, const char **cursor)
{
    size_t length = strcspn(*cursor, "(,)");
    const char *word = intern(*cursor, length);
    *cursor += length;
    if (**cursor != '(')
        return read_leaf(f, word);

    Values arguments = {0};
    do {
        ++*cursor;
        PUSH(arguments, read_term(f, cursor));
        if (!LAST(arguments))
            return NULL;
    } while (**cursor == ',');
    ++*cursor;
    const Function *function = find_function(word);
    return function ? apply_function(f, function, arguments)
                    : apply_conversion(f, word, arguments.at[0]);
}

Block *build_formula_body(const Op *op, const char *formula, Diagnostic *error)
{
    Block *body = block_create();
    add_element_arguments(body, op_operands(op), op->num_operands - 1);
    Formula f = {op, {.block = body}, error};
    Value *value = read_term(&f, &formula);
    if (!value)
        return NULL;
    Type *expected = LAST(body->arguments)->type;
    if (value->type != expected) {
        fail(error, op->location, "%s gives %s elements here, but its init holds %s", op->name,
             type_text(value->type), type_text(expected));
        return NULL;
    }
    build(&f.at, LINALG_YIELD, VALUES(value), NO_TYPES, NULL);
    return body;
}

static bool same_term(const Block *a, const Op *in_a, const Block *b, const Op *in_b)
{
    if (in_a->kind != in_b->kind || in_a->attrs != in_b->attrs ||
        in_a->num_operands != in_b->num_operands)
        return false;
    for (int i = 0; i < in_a->num_operands; i++) {
        Value *x = operand(in_a, i), *y = operand(in_b, i);
        if (!x || !y || x->type != y->type || value_block(x) != a || value_block(y) != b ||
            x->index != y->index || !x->op != !y->op)
            return false;
        if (x->op && !same_term(a, x->op, b, y->op))
            return false;
    }
    return true;
}

bool same_formula(const Block *a, const Block *b)
{
    if (a->arguments.count != b->arguments.count)
        return false;
    /* An op to spare could have an effect. */
    const Op *in_a = a->first, *in_b = b->first;
    for (; in_a && in_b; in_b = in_b->next)
        in_a = in_a->next;
    return !in_a && !in_b && same_term(a, a->last, b, b->last);
}
