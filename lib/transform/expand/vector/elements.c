/* A memref or tensor of vectors becomes one of scalars: memref<8xvector<4xf32>> is memref<8x4xf32>.
 */
#include "dialect/arith/build.h"
#include "dialect/tensor/shape.h"
#include "dialect/vector/build.h"
#include "ir/syntax.h"
#include "transform/expand/vector/lanes.h"
#include "transform/lower_loops/lower_loops.h"

static bool holds_vectors(Type *type)
{
    return is_shaped(type) && is_vector(type->element);
}

/* The first operand or result that holds vectors, or NULL. */
static Value *container_of(const Op *op)
{
    for (int i = 0; i < op->num_operands + op->num_results; i++) {
        Value *value = i < op->num_operands ? operand(op, i) : result(op, i - op->num_operands);
        if (holds_vectors(value->type))
            return value;
    }
    return NULL;
}

static Type *flattened(Type *type, const void *context)
{
    (void)context;
    if (!holds_vectors(type) || type->rank == UNRANKED)
        return type;
    Ints shape = shape_of(type), lanes = shape_of(type->element), strides;
    PUSH_ALL(shape, lanes);
    struct TypeData flat = *with_element(with_shape(type, shape), type->element->element);
    int64_t offset;
    if (is_memref(type) && type->layout && memref_strides(type, &strides, &offset)) {
        Ints flat_strides = dense_strides(shape);
        for (int i = 0; i < strides.count; i++)
            flat_strides.at[i] = size_mul(strides.at[i], element_count(type->element));
        flat.layout = strided_attr(flat_strides, size_mul(offset, element_count(type->element)));
    }
    return type_intern(flat);
}

/* A load or store of one whole element, as a transfer without vector dims of its own. */
static Transfer element_transfer(const Op *op, Value *base)
{
    bool reads = op->num_operands == 1 + base->type->rank;
    return (Transfer){.base = base,
                      .indices = operand_range(op, reads ? 1 : 2, base->type->rank),
                      .type = base->type->element,
                      .vector = reads ? NULL : operand(op, 0),
                      .map = affine_map(base->type->rank, 0, (Exprs){0})};
}

static void flatten_access(Op *op, Value *base)
{
    Builder *at = builder_before(op);
    Transfer transfer = is_transfer(op) ? transfer_of(op) : element_transfer(op, base);
    Exprs results = map_results(transfer.map);
    for (int i = 0; i < base->type->element->rank; i++) {
        PUSH(results, expr_dim(transfer.indices.count));
        PUSH(transfer.indices, build_index_constant(at, 0));
        PUSH(transfer.in_bounds, true);
    }
    transfer.map = affine_map(transfer.indices.count, 0, results);
    if (!transfer.vector && is_in_bounds(&transfer))
        transfer.padding = build_any_constant(at, transfer.type->element, 0);
    Value *value =
        transfer.vector ? build_transfer_write(at, transfer) : build_transfer_read(at, transfer);
    replace_op(op, (Values){&value, op->num_results, 0});
}

static void append_to_list(Op *op, const char *name, Ints more)
{
    Ints list = ints_copy(attr_ints(op_attr(op, name)));
    PUSH_ALL(list, more);
    set_attr(op, name, dense_array_attr(64, list));
}

static void flatten_slice(Op *op, Value *container)
{
    Ints lanes = shape_of(container->type->element);
    append_to_list(op, "static_offsets", ints_filled(lanes.count, 0));
    append_to_list(op, "static_sizes", lanes);
    append_to_list(op, "static_strides", ints_filled(lanes.count, 1));
}

static void keep(Op *op, Value *container)
{
    (void)op, (void)container;
}

/* NULL for an op whose meaning depends on the rank or the element in some other way. */
static void (*flattener_of(const Op *op))(Op *, Value *)
{
    switch (op->kind) {
    case MEMREF_LOAD:
    case MEMREF_STORE:
    case TENSOR_EXTRACT:
    case TENSOR_INSERT:
    case VECTOR_LOAD:
    case VECTOR_STORE:
    case VECTOR_TRANSFER_READ:
    case VECTOR_TRANSFER_WRITE:
        return flatten_access;
    case MEMREF_SUBVIEW:
    case TENSOR_EXTRACT_SLICE:
    case TENSOR_INSERT_SLICE:
    case TENSOR_PARALLEL_INSERT_SLICE:
        return flatten_slice;
    case MEMREF_DEALLOC:
    case MEMREF_COPY:
    case MEMREF_GET_GLOBAL:
    case MEMREF_DIM:
    case MEMREF_CAST:
    case MEMREF_VIEW:
    case MEMREF_ASSUME_ALIGNMENT:
    case MEMREF_MEMORY_SPACE_CAST:
    case TENSOR_EMPTY:
    case TENSOR_CAST:
    case TENSOR_DIM:
    case BUFFERIZATION_TO_TENSOR:
    case BUFFERIZATION_TO_BUFFER:
    case BUFFERIZATION_MATERIALIZE_IN_DESTINATION:
    case BUFFERIZATION_CLONE:
    case VECTOR_TYPE_CAST:
    case ARITH_SELECT:
    case FUNC_CALL:
        return keep;
    default:
        return has_trait(op, ALLOCATES | TERMINATOR | REGION_EFFECTS) && !has_trait(op, STRUCTURED)
                   ? keep
                   : NULL;
    }
}

static bool can_flatten_type(Type *type)
{
    Ints strides;
    int64_t offset;
    return !holds_vectors(type) ||
           (type->rank != UNRANKED && (is_tensor(type) || memref_strides(type, &strides, &offset)));
}

static bool can_flatten(const Op *op)
{
    for (int i = 0; i < op->num_operands + op->num_results; i++)
        if (!can_flatten_type(i < op->num_operands ? operand(op, i)->type
                                                   : result(op, i - op->num_operands)->type))
            return false;
    return flattener_of(op) || can_lower_to_loops(op);
}

bool can_expand_vectors(const Op *root, Diagnostic *why)
{
    Ops ops = ops_within(root);
    for (int i = 0; i < ops.count; i++) {
        const Op *op = ops.at[i];
        if (container_of(op) && !can_flatten(op))
            return fail(why, op->location,
                        "cannot compile %s on %s; give the vector's dims to the type that holds it",
                        op->name, type_text(container_of(op)->type));
    }
    return true;
}

void flatten_vector_elements(Op *root)
{
    Ops ops = ops_within(root);
    for (int i = ops.count - 1; i >= 0; i--)
        if (has_trait(ops.at[i], STRUCTURED) && container_of(ops.at[i]))
            lower_op_to_loops(ops.at[i]);
    ops = ops_within(root);
    for (int i = 0; i < ops.count; i++)
        if (container_of(ops.at[i]))
            flattener_of(ops.at[i])(ops.at[i], container_of(ops.at[i]));
    convert_types(root, flattened, NULL);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        if (op->kind == VECTOR_TYPE_CAST)
            replace_op(op, VALUES(build_shaped_cast(builder_before(op), operand(op, 0),
                                                    result(op, 0)->type)));
    }
}
