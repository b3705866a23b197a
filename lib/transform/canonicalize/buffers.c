/* Allocations, copies and element accesses. */
#include "analysis/bounds.h"
#include "transform/canonicalize/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/build_index.h"

/* Adds the ops that use the buffer or a view of it, views first. False if one may read it. */
static bool find_writers(Value *memref, Ops *users)
{
    FOR_USES (use, memref) {
        Op *op = use->user;
        bool is_view = op->kind == MEMREF_SUBVIEW || op->kind == MEMREF_CAST;
        bool is_target = op->kind == MEMREF_STORE || op->kind == MEMREF_COPY ||
                         op->kind == VECTOR_STORE || op->kind == VECTOR_TRANSFER_WRITE ||
                         op->kind == BUFFERIZATION_MATERIALIZE_IN_DESTINATION ||
                         (op->kind == LINALG_NAMED && op->num_operands == 2);
        PUSH(*users, op);
        if (is_view ? !find_writers(result(op, 0), users)
                    : op->kind != MEMREF_DEALLOC &&
                          !(is_target && use_index(use) == 1 && op_parent(op)->kind != VECTOR_MASK))
            return false;
    }
    return true;
}

bool erase_unread(Op *allocation)
{
    Ops users = LIST(Ops, Op *, allocation);
    if (!find_writers(result(allocation, 0), &users))
        return false;
    for (int i = users.count - 1; i >= 0; i--)
        erase_op(users.at[i]);
    return true;
}

bool fold_allocation(Op *op)
{
    if (erase_unread(op))
        return true;
    Type *type = result(op, 0)->type;
    Exprs sizes = extents_of(result(op, 0));
    Ints shape = static_values(sizes);
    for (int i = 0; i < shape.count; i++)
        if (shape.at[i] != DYNAMIC && shape.at[i] < 0)
            return false;
    if (type->layout || ints_equal(shape, shape_of(type)) || ints_product(shape) == INT64_MAX)
        return false;
    Builder *at = builder_before(op);
    Values operands = {0};
    build_mixed(at, sizes, &operands);
    Op *refined = build_clone_with(at, op, operands, TYPES(with_shape(type, shape)));
    set_attr(refined, "operandSegmentSizes", dense_array_attr(32, INTS(operands.count, 0)));
    return replace_by_refined(op, op_results(refined));
}

bool fold_buffer_casts(Op *op)
{
    bool changed = false;
    for (int i = op->kind == MEMREF_STORE; i < op->num_operands; i++)
        changed |= drop_cast(op, i);
    return changed;
}

bool fold_copy(Op *op)
{
    Value *source = without_cast(operand(op, 0)), *target = without_cast(operand(op, 1));
    bool is_ranked = source->type->rank != UNRANKED;
    if (source == target || (is_ranked && ints_find(shape_of(source->type), 0) >= 0))
        return replace_by_refined(op, NO_VALUES);
    for (int i = 0; i < source->type->rank && i < target->type->rank; i++) {
        int64_t from = source->type->shape[i], to = target->type->shape[i];
        if (from != to && from != DYNAMIC && to != DYNAMIC)
            return false;
    }
    return fold_buffer_casts(op);
}
