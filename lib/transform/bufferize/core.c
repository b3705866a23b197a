/* Rewrites the tensor ops that have no storage rule of their own in terms of those that do. */
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "dialect/tensor/shape.h"
#include "dialect/vector/build.h"
#include "transform/bufferize/bufferizer.h"
#include "transform/expand/composite.h"

/* A larger constant of equal elements is filled in at run time, not stored in the program. */
enum { MAX_STORED_SPLAT = 1 << 20 };

static Value *build_tensor(Builder *at, Type *type, Values sizes)
{
    return result(build(at, TENSOR_EMPTY, sizes, TYPES(type), NULL), 0);
}

static Value *build_filled(Builder *at, Value *like, Bits bits)
{
    Value *scalar = build_splat_constant(at, like->type->element, bits);
    Value *empty = named(build_tensor(at, like->type, NO_VALUES), like->name);
    return build_fill(at, scalar, empty);
}

/* An op that updates a splat starts from a fill, which is cheaper than a copy. */
static void reduce_constant(ModuleState *module, Op *op)
{
    Value *constant = result(op, 0);
    Bits bits;
    bool is_splat = attr_is_splat(op_attr(op, "value"), &bits) &&
                    is_scalar(constant->type->element) &&
                    constant->type->element->signedness == SIGNLESS;
    FOR_USES (use, constant) {
        if (!is_splat || !is_destination(use))
            continue;
        Builder *at = builder_before(use->user);
        set_operand(use->user, use_index(use),
                    access_of(use) == ACCESS_OVERWRITE ? build_tensor(at, constant->type, NO_VALUES)
                                                       : build_filled(at, constant, bits));
    }
    if (!constant->uses)
        erase_op(op);
    else if (is_splat && element_count(constant->type) > MAX_STORED_SPLAT)
        replace_op(op, VALUES(build_filled(builder_before(op), constant, bits)));
    else
        convert_constant(module, op);
}

static void reduce_from_elements(Op *op)
{
    Value *empty = build_tensor(builder_before(op), result(op, 0)->type, NO_VALUES);
    replace_op(op, VALUES(build_inserted_elements(op, named(empty, result(op, 0)->name))));
}

static void reduce_poison(Op *op)
{
    Builder *at = builder_before(op);
    Type *type = result(op, 0)->type;
    Exprs zeros = constant_exprs(ints_filled(dynamic_dim_count(type), 0));
    replace_op(op, VALUES(build_tensor(at, type, build_indices(at, zeros))));
}

static void reduce_alloc_tensor(Op *op)
{
    if (segment_size(op, 1))
        replace_op(op, op_segment(op, 1));
    else
        replace_op(
            op, VALUES(build_tensor(builder_before(op), result(op, 0)->type, op_segment(op, 0))));
}

static void reduce_select(Op *op)
{
    Op *branch = build_if(builder_before(op), operand(op, 0), TYPES(result(op, 0)->type));
    for (int i = 0; i < 2; i++)
        build_yield(builder_at_end(branch->regions[i].first, op->location),
                    VALUES(operand(op, 1 + i)));
    replace_op(op, op_results(branch));
}

static Attr *one_group(int rank)
{
    return reassociation_attr(rank ? LIST(DimGroups, Ints, ints_iota(rank)) : (DimGroups){0});
}

static Value *build_flattened(Builder *at, Value *tensor)
{
    Type *type = tensor->type;
    if (type->rank == 1)
        return tensor;
    Type *flat =
        tensor_type(INTS(has_static_shape(type) ? element_count(type) : DYNAMIC), type->element);
    Attr *attrs = ATTRS({"reassociation", one_group(type->rank)},
                        {"static_output_shape", type->rank ? NULL : dense_array_attr(64, INTS(1))});
    OpKind kind = type->rank ? TENSOR_COLLAPSE_SHAPE : TENSOR_EXPAND_SHAPE;
    return result(build(at, kind, VALUES(tensor), TYPES(flat), attrs), 0);
}

static Value *build_unflattened(Builder *at, Value *flat, Type *type, Value *shape)
{
    Ints size = INTS(has_static_shape(type) ? element_count(type) : DYNAMIC);
    Values operands = VALUES(build_shaped_cast(at, flat, tensor_type(size, type->element)));
    if (type->rank == 1)
        return operands.at[0];
    for (int i = 0; i < type->rank; i++) {
        if (type->shape[i] != DYNAMIC)
            continue;
        Value *entry = build_load(at, shape, VALUES(build_index_constant(at, i)));
        PUSH(operands, build_index_of_integer(at, entry)->value);
    }
    Attr *attrs =
        ATTRS({"reassociation", one_group(type->rank)},
              {"static_output_shape", type->rank ? dense_array_attr(64, shape_of(type)) : NULL});
    OpKind kind = type->rank ? TENSOR_EXPAND_SHAPE : TENSOR_COLLAPSE_SHAPE;
    return result(build(at, kind, operands, TYPES(type), attrs), 0);
}

static void reduce_reshape(Op *op)
{
    Builder *at = builder_before(op);
    Type *type = result(op, 0)->type;
    if (type->rank == UNRANKED || operand(op, 0)->type->rank == UNRANKED)
        return;
    Value *flat = build_flattened(at, operand(op, 0));
    replace_with_tensor(op, build_unflattened(at, flat, type, operand(op, 1)));
}

static void reduce_masked_write(Op *mask)
{
    Op *inner = op_body(mask)->first;
    if (inner->kind != VECTOR_TRANSFER_WRITE)
        return;
    Transfer write = transfer_of(inner);
    write.mask = operand(mask, 0);
    replace_op(mask, VALUES(build_transfer_write(builder_before(mask), write)));
}

static void reduce_clone(Op *op)
{
    Builder *at = builder_before(op);
    Value *copy = build_alloc_like(at, operand(op, 0));
    build(at, MEMREF_COPY, VALUES(operand(op, 0), copy), NO_TYPES, NULL);
    replace_op(op, VALUES(build_shaped_cast(at, copy, result(op, 0)->type)));
}

static void reduce_materialize(Op *op)
{
    replace_with_tensor(op, operand(op, 0));
}

/* For ops whose result is a tensor. */
static void (*const reductions[OP_KIND_COUNT])(Op *) = {
    [TENSOR_FROM_ELEMENTS] = reduce_from_elements,
    [TENSOR_RESHAPE] = reduce_reshape,
    [ARITH_SELECT] = reduce_select,
    [VECTOR_MASK] = reduce_masked_write,
    [BUFFERIZATION_ALLOC_TENSOR] = reduce_alloc_tensor,
    [BUFFERIZATION_MATERIALIZE_IN_DESTINATION] = reduce_materialize,
};

static void reduce_op(ModuleState *module, Op *op)
{
    Type *type = op->num_results ? result(op, 0)->type : NULL;
    if (op->kind == ML_PROGRAM_GLOBAL_LOAD || op->kind == ML_PROGRAM_GLOBAL_LOAD_CONST ||
        op->kind == ML_PROGRAM_GLOBAL_STORE)
        convert_global_access(module, op);
    else if (op->kind == BUFFERIZATION_DEALLOC_TENSOR)
        erase_op(op);
    else if (op->kind == BUFFERIZATION_CLONE && operand(op, 0)->type->rank != UNRANKED)
        reduce_clone(op);
    else if (!type || !is_tensor(type))
        return;
    else if (op->kind == ARITH_CONSTANT)
        reduce_constant(module, op);
    else if (op->kind == UB_POISON && type->rank != UNRANKED)
        reduce_poison(op);
    else if (reductions[op->kind])
        reductions[op->kind](op);
}

static bool is_affine_loop_with_tensors(const Op *op)
{
    return (op->kind == AFFINE_FOR || op->kind == AFFINE_PARALLEL || op->kind == AFFINE_IF) &&
           touches_tensors(op);
}

static bool selects_whole_tensors(const Op *op)
{
    return op->kind == ARITH_SELECT && !is_tensor(operand(op, 0)->type);
}

static void expand_tensor_ops(Op *function)
{
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        if (is_erased(op) || !touches_tensors(op) || selects_whole_tensors(op))
            continue;
        if (is_affine_loop_with_tensors(op))
            expand_composite_ops(function);
        else
            expand_composite_op(op);
    }
}

/* Puts each block after one that branches to it, so that definitions come before their uses. */
static void order_blocks(Region *region)
{
    BlockList order = reachable_blocks(region);
    region_keep_blocks(region, order.at, order.count);
}

void reduce_to_core(ModuleState *module, Op *function)
{
    expand_tensor_ops(function);
    Ops nested = ops_within(function), ops = LIST(Ops, Op *, function);
    PUSH_ALL(ops, nested);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        for (int j = 0; !is_erased(op) && j < op->num_regions; j++)
            if (op->regions[j].first != op->regions[j].last)
                order_blocks(&op->regions[j]);
        if (!is_erased(op) && op->kind != ARITH_CONSTANT)
            reduce_op(module, op);
    }
    Ops constants = ops_of_kind(function, ARITH_CONSTANT);
    for (int i = 0; i < constants.count; i++)
        reduce_op(module, constants.at[i]);
}
