#include "dialect/arith/build.h"

Attr *constant_of(const Value *value)
{
    Op *op = value->op;
    bool is_constant = op && (op->kind == ARITH_CONSTANT || op->kind == INDEX_CONSTANT ||
                              op->kind == INDEX_BOOL_CONSTANT);
    return is_constant ? op_attr(op, "value") : NULL;
}

bool is_constant_int(const Value *value, int64_t *number)
{
    Attr *constant = constant_of(value);
    if (!constant || constant->kind != ATTR_SCALAR || is_float(constant->type))
        return false;
    *number = attr_int(constant);
    return true;
}

bool is_uniform_constant(const Value *value, Bits *bits)
{
    Op *broadcast = defined_by(value, VECTOR_BROADCAST);
    Attr *constant = constant_of(broadcast ? operand(broadcast, 0) : value);
    return constant && attr_is_splat(constant, bits);
}

Value *build_constant(Builder *at, Attr *value)
{
    return result(build(at, ARITH_CONSTANT, NO_VALUES, TYPES(value->type), ATTRS({"value", value})),
                  0);
}

Value *build_splat_constant(Builder *at, Type *type, Bits bits)
{
    return build_constant(at, is_shaped(type) ? splat_attr(type, bits) : scalar_attr(type, bits));
}

Value *build_zero(Builder *at, Type *type)
{
    return build_splat_constant(at, type, 0);
}

Value *build_index_constant(Builder *at, int64_t number)
{
    Value *constant = build_constant(at, int_attr(index_type(), number));
    return named(constant, formatted("c%lld", (long long)number));
}

Value *build_unary(Builder *at, OpKind kind, Value *a)
{
    return build_value(at, (int)kind, VALUES(a), a->type, NULL);
}

Value *build_binary(Builder *at, OpKind kind, Value *a, Value *b)
{
    return build_value(at, (int)kind, VALUES(a, b), a->type, NULL);
}

Value *build_cast(Builder *at, OpKind kind, Value *a, Type *element)
{
    return build_value(at, (int)kind, VALUES(a), with_element(a->type, element), NULL);
}

OpKind conversion_kind(Type *from, Type *to, bool is_unsigned)
{
    if (is_float(from) && is_float(to) && from->width != to->width)
        return from->width < to->width ? ARITH_EXTF : ARITH_TRUNCF;
    if (is_signless(from) && is_signless(to))
        return from->width > to->width ? ARITH_TRUNCI : is_unsigned ? ARITH_EXTUI : ARITH_EXTSI;
    if (is_signless(from) && is_float(to))
        return is_unsigned ? ARITH_UITOFP : ARITH_SITOFP;
    if (is_float(from) && is_signless(to))
        return is_unsigned ? ARITH_FPTOUI : ARITH_FPTOSI;
    return is_index(from) && is_signless(to) ? ARITH_INDEX_CAST : OP_KIND_COUNT;
}

static Value *build_comparison(Builder *at, int kind, int predicate, Value *a, Value *b)
{
    Type *type = with_element(a->type, integer_type(1));
    return build_value(at, kind, VALUES(a, b), type, ATTRS({"predicate", i64_attr(predicate)}));
}

Value *build_cmpi(Builder *at, IntPredicate predicate, Value *a, Value *b)
{
    return build_comparison(at, ARITH_CMPI, (int)predicate, a, b);
}

Value *build_cmpf(Builder *at, FloatPredicate predicate, Value *a, Value *b)
{
    return build_comparison(at, ARITH_CMPF, (int)predicate, a, b);
}

Value *build_select(Builder *at, Value *condition, Value *a, Value *b)
{
    return build_value(at, ARITH_SELECT, VALUES(condition, a, b), a->type, NULL);
}
