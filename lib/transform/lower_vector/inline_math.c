#include "transform/lower_vector/inline_math.h"

#include <string.h>

#include "dialect/arith/build.h"
#include "ir/rewriter.h"
#include "transform/lower_vector/formulas.h"

/* Up to these, products serve: for fpowi they are its very meaning, and for powf within 4 ULP. */
enum { MAX_FPOWI = 1024, MAX_POWF = 4 };

static const char *function_name(OpKind kind)
{
    return op_table[kind]->name + strlen("math.");
}

static bool has_small_exponent(const Op *op, int64_t *exponent)
{
    Bits bits;
    if ((op->kind != MATH_FPOWI && op->kind != MATH_POWF) ||
        !is_uniform_constant(operand(op, 1), &bits))
        return false;
    Type *type = element_of(operand(op, 1)->type);
    if (op->kind == MATH_FPOWI) {
        *exponent = bits_to_int(type, bits);
        return *exponent >= -MAX_FPOWI && *exponent <= MAX_FPOWI;
    }
    /* Below -1, the product could overflow where its reciprocal is a denormal. */
    double real = bits_to_double(type, bits);
    *exponent = real >= -1 && real <= MAX_POWF ? (int64_t)real : 0;
    return real == (double)*exponent;
}

static Value *build_power(Builder *at, Value *base, int64_t exponent)
{
    Value *one = build_splat_constant(at, base->type, bits_from_double(element_of(base->type), 1));
    Value *power = one;
    for (int64_t rest = exponent; rest; rest /= 2) {
        if (rest % 2)
            power = power == one ? base : build_binary(at, ARITH_MULF, power, base);
        base = build_binary(at, ARITH_MULF, base, base);
    }
    return exponent < 0 ? build_binary(at, ARITH_DIVF, one, power) : power;
}

/* A row of the target's tables goes before a formula. rsqrt has one wherever there are vectors. */
static Value *build_function(const Lowering *self, Builder *at, OpKind kind, Values arguments)
{
    Type *type = arguments.at[0]->type;
    if (kind == MATH_RSQRT || target_has_row(self->context->target, type, op_table[kind]->name))
        return build_value(at, kind, arguments, type, NULL);
    return build_formula(self, at, function_name(kind), arguments).at[0];
}

/* A lone lane goes through the narrowest register, so as to meet the same instructions. */
static Value *build_in_register(const Lowering *self, Builder *at, OpKind kind, Values arguments)
{
    Type *type = arguments.at[0]->type;
    if (is_vector(type) || target_lanes(self->context->target, type) == 1)
        return build_function(self, at, kind, arguments);
    for (int i = 0; i < arguments.count; i++)
        arguments.at[i] = build_broadcast(at, arguments.at[i], piece_type(type, 2));
    return build_vector_extract(at, build_function(self, at, kind, arguments), INTS(0));
}

static Type *working_type(const Op *op)
{
    Type *type = result(op, 0)->type;
    return element_of(type)->width < 32 ? with_element(type, float_type(TYPE_F32)) : type;
}

static Value *build_result(const Lowering *self, Op *op, int index)
{
    Builder *at = builder_before(op);
    Type *type = result(op, 0)->type, *working = working_type(op);
    int64_t exponent;
    bool is_product = has_small_exponent(op, &exponent);
    Values arguments = operand_range(op, 0, is_product ? 1 : op->num_operands);
    for (int i = 0; i < arguments.count && working != type; i++)
        arguments.at[i] = build_cast(at, ARITH_EXTF, arguments.at[i], element_of(working));
    OpKind kind = op->kind != MATH_SINCOS ? (OpKind)op->kind : index ? MATH_COS : MATH_SIN;
    Value *value = is_product ? build_power(at, arguments.at[0], exponent)
                              : build_in_register(self, at, kind, arguments);
    return working == type ? value : build_cast(at, ARITH_TRUNCF, value, element_of(type));
}

static bool can_inline(const Target *target, const Op *op)
{
    if (strncmp(op->name, "math.", strlen("math.")) != 0 || op_parent(op)->kind == VECTOR_MASK)
        return false;
    Type *type = working_type(op);
    if (is_vector(type) ? !target_holds_type(target, type) || target_can_emit(target, op)
                        : !is_scalar(type))
        return false;
    return has_small_exponent(op, &(int64_t){0}) ||
           (element_of(type)->kind == TYPE_F32 &&
            (op->kind == MATH_SINCOS || has_formula(function_name(op->kind)) ||
             (op->kind == MATH_RSQRT && target_lanes(target, element_of(type)) > 1)));
}

bool inline_math(const Lowering *self, Op *function, Ops uncut)
{
    if (self->context->fp == FP_STRICT)
        return false;
    uint64_t was_scalar = fresh_mark();
    for (int i = 0; i < uncut.count; i++)
        if (uncut.at[i]->num_results && is_scalar(result(uncut.at[i], 0)->type))
            uncut.at[i]->mark = was_scalar;
    Ops ops = ops_within(function), chosen = {0};
    for (int i = 0; i < ops.count; i++)
        if (ops.at[i]->mark != was_scalar && can_inline(self->context->target, ops.at[i]))
            PUSH(chosen, ops.at[i]);
    Ops ends = {0};
    for (int i = 0; i < chosen.count; i++) {
        Values results = op_results(chosen.at[i]);
        for (int j = 0; j < results.count; j++)
            results.at[j] = build_result(self, chosen.at[i], j);
        Op *end = results.at[0]->op;
        if (end && end == chosen.at[i]->previous && is_vector(results.at[0]->type) &&
            has_formula(function_name(chosen.at[i]->kind)))
            PUSH(ends, end);
        replace_op(chosen.at[i], results);
    }
    interleave_chains(self->context->target, ends);
    return chosen.count > 0;
}
