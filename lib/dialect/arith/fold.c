#include "dialect/arith/fold.h"

#include <math.h>

#include "dialect/arith/evaluate.h"

enum { MOST_OPERANDS = 3 };

bool is_splat_constant(const Value *value, Bits *bits)
{
    Attr *constant = constant_of(value);
    return constant && attr_is_splat(constant, bits);
}

/* NULL for a type that has no constants. */
static Value *constant_result(Builder *at, const Op *op, Bits bits)
{
    Type *type = result(op, 0)->type;
    if (!has_static_shape(type))
        return NULL;
    return is_index(type) ? build_index_constant(at, (int64_t)bits)
                          : build_splat_constant(at, type, bits);
}

Value *fold_constants(Builder *at, Op *op)
{
    Bits operands[MOST_OPERANDS], folded;
    for (int i = 0; i < op->num_operands; i++)
        if (!is_splat_constant(operand(op, i), &operands[i]))
            return NULL;
    if (!op->info->evaluate(op, operands, &folded))
        return NULL;
    /* The bits of a computed NaN depend on the machine, and the output must not. */
    Type *element = result_element(op);
    if (is_float(element) && isnan(bits_to_double(element, folded)))
        return NULL;
    return constant_result(at, op, folded);
}

typedef enum { NONE, ZERO, ONE, ALL_ONES, OPERAND } Special;

/* Keyed by meaning, so that the index dialect's ops are found too. */
static const struct IntegerLaws {
    Evaluate *meaning;
    Special neutral;     /* x op neutral is x */
    Special absorbing;   /* x op absorbing is absorbing */
    Special with_itself; /* what x op x is */
} integer_laws[] = {
    {evaluate_addi, ZERO, NONE, NONE},         {evaluate_subi, ZERO, NONE, ZERO},
    {evaluate_muli, ONE, ZERO, NONE},          {evaluate_andi, ALL_ONES, ZERO, OPERAND},
    {evaluate_ori, ZERO, ALL_ONES, OPERAND},   {evaluate_xori, ZERO, NONE, ZERO},
    {evaluate_maxui, ZERO, ALL_ONES, OPERAND}, {evaluate_minui, ALL_ONES, ZERO, OPERAND},
    {evaluate_maxsi, NONE, NONE, OPERAND},     {evaluate_minsi, NONE, NONE, OPERAND},
    {evaluate_shli, ZERO, NONE, NONE},         {evaluate_shrsi, ZERO, NONE, NONE},
    {evaluate_shrui, ZERO, NONE, NONE},        {evaluate_divsi, ONE, NONE, NONE},
    {evaluate_divui, ONE, NONE, NONE},         {evaluate_ceildivsi, ONE, NONE, NONE},
    {evaluate_ceildivui, ONE, NONE, NONE},     {evaluate_floordivsi, ONE, NONE, NONE},
};

static bool is_special(const Value *value, Special special)
{
    Bits bits;
    if (special == NONE || !is_splat_constant(value, &bits))
        return false;
    int64_t number = special == ZERO ? 0 : special == ONE ? 1 : -1;
    return bits == bits_from_int(element_of(value->type), number);
}

static Value *fold_by_laws(Builder *at, Op *op, const struct IntegerLaws *laws)
{
    if (operand(op, 0) == operand(op, 1) && laws->with_itself != NONE)
        return laws->with_itself == ZERO ? constant_result(at, op, 0) : operand(op, 0);
    for (int side = has_trait(op, COMMUTATIVE) ? 0 : 1; side < 2; side++) {
        if (is_special(operand(op, side), laws->neutral))
            return operand(op, 1 - side);
        if (is_special(operand(op, side), laws->absorbing))
            return operand(op, side);
    }
    return NULL;
}

Value *fold_integer_binary(Builder *at, Op *op)
{
    Value *folded = fold_constants(at, op);
    for (int i = 0; !folded && i < COUNT_OF(integer_laws); i++)
        if (integer_laws[i].meaning == op->info->evaluate)
            folded = fold_by_laws(at, op, &integer_laws[i]);
    return folded;
}

Value *fold_int_comparison(Builder *at, Op *op)
{
    if (operand(op, 0) != operand(op, 1))
        return fold_constants(at, op);
    Bits holds;
    op->info->evaluate(op, (Bits[]){0, 0}, &holds);
    return constant_result(at, op, holds);
}

Value *fold_select(Builder *at, Op *op)
{
    (void)at;
    Bits condition;
    if (is_splat_constant(operand(op, 0), &condition))
        return operand(op, condition ? 1 : 2);
    return operand(op, 1) == operand(op, 2) ? operand(op, 1) : NULL;
}

static bool casts_bits(const Op *op)
{
    Evaluate *meaning = op->info->evaluate;
    return meaning == evaluate_signed_cast || meaning == evaluate_unsigned_cast;
}

/* Casting back from what `first` made restores its operand. */
static bool is_undone_by(const Op *first, const Op *second)
{
    if (first->kind == ARITH_EXTF)
        return second->kind == ARITH_TRUNCF;
    return casts_bits(first) && casts_bits(second) &&
           result_element(first)->width >= operand_element(first, 0)->width;
}

Value *fold_cast(Builder *at, Op *op)
{
    Value *source = operand(op, 0);
    Type *type = result(op, 0)->type;
    if (source->type == type)
        return source;
    if (source->op && is_undone_by(source->op, op) && operand(source->op, 0)->type == type)
        return operand(source->op, 0);
    return fold_constants(at, op);
}
