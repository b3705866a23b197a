/* Finds the ops that have an expansion. */
#include "transform/expand/composite.h"

#include <string.h>

#include "dialect/arith/build.h"

static void (*const expansions[OP_KIND_COUNT])(Op *) = {
    [TENSOR_GENERATE] = expand_generate,
    [TENSOR_SPLAT] = expand_splat,
    [TENSOR_CONCAT] = expand_concat,
    [TENSOR_GATHER] = expand_gather,
    [TENSOR_SCATTER] = expand_scatter,
    [LINALG_WINOGRAD_FILTER] = expand_winograd,
    [LINALG_WINOGRAD_INPUT] = expand_winograd,
    [LINALG_WINOGRAD_OUTPUT] = expand_winograd,
    [AFFINE_FOR] = expand_affine_loop,
    [AFFINE_PARALLEL] = expand_affine_loop,
    [AFFINE_IF] = expand_affine_if,
    [AFFINE_LOAD] = expand_affine_access,
    [AFFINE_STORE] = expand_affine_access,
    [AFFINE_VECTOR_LOAD] = expand_affine_access,
    [AFFINE_VECTOR_STORE] = expand_affine_access,
    [AFFINE_PREFETCH] = erase_op,
    [AFFINE_LINEARIZE_INDEX] = expand_linearize,
    [AFFINE_DELINEARIZE_INDEX] = expand_delinearize,
    [MEMREF_ATOMIC_RMW] = expand_atomic_rmw,
    [MEMREF_GENERIC_ATOMIC_RMW] = expand_generic_atomic_rmw,
    [BUFFERIZATION_DEALLOC] = expand_dealloc,
};

static Value *(*const expansions_with_result[OP_KIND_COUNT])(Op *) = {
    [TENSOR_PAD] = expand_pad,
    [LINALG_PACK] = expand_pack,
    [LINALG_UNPACK] = expand_unpack,
    [LINALG_SOFTMAX] = expand_softmax,
};

static bool is_elementwise_on_tensors(const Op *op)
{
    if (!has_trait(op, ELEMENTWISE) && op->kind != TENSOR_BITCAST)
        return false;
    for (int i = 0; i < op->num_operands; i++)
        if (operand(op, i)->type->rank == UNRANKED)
            return false;
    return is_tensor(result(op, 0)->type) && result(op, 0)->type->rank != UNRANKED;
}

/* Its result may come to live in a buffer, which parallel trips cannot share. */
static bool is_parallel_over_shaped(const Op *op)
{
    for (int i = 0; op->kind == SCF_PARALLEL && i < op->num_results; i++)
        if (is_tensor(result(op, i)->type) || is_vector(result(op, i)->type))
            return true;
    return false;
}

bool expand_composite_op(Op *op)
{
    if (expansions[op->kind])
        expansions[op->kind](op);
    else if (expansions_with_result[op->kind])
        expansions_with_result[op->kind](op);
    else if (is_elementwise_on_tensors(op))
        expand_elementwise(op);
    else if (is_parallel_over_shaped(op))
        expand_parallel_reduction(op);
    else
        return false;
    return true;
}

/* Expansions move regions and never copy them, so the list stays good. */
void expand_composite_ops(Op *function)
{
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++)
        if (!is_erased(ops.at[i]))
            expand_composite_op(ops.at[i]);
}

Value *replace_with_tensor(Op *op, Value *tensor)
{
    tensor = build_shaped_cast(builder_before(op), tensor, result(op, 0)->type);
    replace_op(op, VALUES(tensor));
    return tensor;
}

static Value *build_as_signless(Builder *at, Value *scalar)
{
    Type *integer = integer_type(scalar->type->width);
    if (is_index(scalar->type))
        return build_cast(at, ARITH_INDEX_CAST, scalar, integer);
    if (scalar->type->signedness == SIGNLESS)
        return scalar;
    return build_cast(at, BUILTIN_UNREALIZED_CONVERSION_CAST, scalar, integer);
}

Value *build_reinterpreted(Builder *at, Value *scalar, Type *type)
{
    if (scalar->type == type)
        return scalar;
    Type *plain = is_float(type) ? type : integer_type(type->width);
    scalar = build_as_signless(at, scalar);
    if (scalar->type != plain)
        scalar = build_cast(at, ARITH_BITCAST, scalar, plain);
    if (plain == type)
        return scalar;
    return build_cast(at, is_index(type) ? ARITH_INDEX_CAST : BUILTIN_UNREALIZED_CONVERSION_CAST,
                      scalar, type);
}

static Type *signless(Type *type)
{
    return is_integer(type) ? integer_type(type->width) : type;
}

Value *build_any_constant(Builder *at, Type *type, Bits bits)
{
    return build_reinterpreted(at, build_splat_constant(at, signless(type), bits), type);
}

Value *build_any_binary(Builder *at, OpKind kind, Value *a, Value *b)
{
    Type *type = a->type;
    a = build_reinterpreted(at, a, signless(type));
    b = build_reinterpreted(at, b, signless(type));
    return build_reinterpreted(at, build_binary(at, kind, a, b), type);
}

Expr *build_index_of_integer(Builder *at, Value *integer)
{
    if (is_index(integer->type))
        return expr_value(integer);
    integer = build_as_signless(at, integer);
    return expr_value(build_cast(at, ARITH_INDEX_CAST, integer, index_type()));
}

Value *build_both(Builder *at, Value *condition, Value *other)
{
    return condition ? build_binary(at, ARITH_ANDI, condition, other) : other;
}

Op *expand_affine_nest(Op *loop)
{
    Ops nested = ops_within(loop);
    Op *next = loop->next;
    expand_composite_op(loop);
    for (int i = 0; i < nested.count; i++)
        if (!strncmp(nested.at[i]->name, "affine.", strlen("affine.")) && !is_erased(nested.at[i]))
            expand_composite_op(nested.at[i]);
    return next->previous;
}
