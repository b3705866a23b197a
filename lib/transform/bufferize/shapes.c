/* Proves that a tensor of dynamic shape has the same sizes on every trip of a loop. */
#include "dialect/scf/build.h"
#include "transform/bufferize/bufferizer.h"

static Value *first_of_shape(Bufferizer *self, Value *value, const Op *scope);

/* What both cases of an scf.if only update, or NULL. */
static Value *common_shape(Bufferizer *self, Op *branch, int index)
{
    Value *after = result(branch, index);
    if (!map_get(&self->shaped_like, after)) {
        Value *a = first_of_shape(self, operand(branch->regions[0].first->last, index), branch);
        Value *b = first_of_shape(self, operand(branch->regions[1].first->last, index), branch);
        map_put(&self->shaped_like, after, a == b ? a : after);
    }
    Value *common = map_get(&self->shaped_like, after);
    return common == after ? NULL : common;
}

/* Where a chain of updates starts. Unlike `extent_of`, this follows one of any length. */
static Value *first_of_shape(Bufferizer *self, Value *value, const Op *scope)
{
    while (value->op && op_parent(value->op) == scope && !has_static_shape(value->type)) {
        Op *op = value->op;
        Value *earlier = destination_of(value);
        if (op->kind == TENSOR_CAST && operand(op, 0)->type->rank != UNRANKED)
            earlier = operand(op, 0);
        else if (op->kind == SCF_FOR && has_fixed_shape(self, op, value->index))
            earlier = for_init(op, value->index);
        else if (op->kind == SCF_IF)
            earlier = common_shape(self, op, value->index);
        if (!earlier)
            break;
        value = earlier;
    }
    return value;
}

static bool keeps_sizes(Bufferizer *self, Op *loop, int index)
{
    Value *next = first_of_shape(self, for_yielded(loop, index), loop);
    for (int i = 0; i < next->type->rank; i++)
        if (extent_of(next, i) != extent_of(for_carried(loop, index), i) &&
            extent_of(next, i) != extent_of(for_init(loop, index), i))
            return false;
    return true;
}

bool has_fixed_shape(Bufferizer *self, Op *loop, int index)
{
    Value *after = result(loop, index);
    if (loop->kind == SCF_FORALL || has_static_shape(after->type))
        return true;
    if (loop->kind == SCF_WHILE || after->type->rank == UNRANKED)
        return false;
    if (!map_get(&self->shaped_like, after))
        map_put(&self->shaped_like, after,
                keeps_sizes(self, loop, index) ? for_init(loop, index) : after);
    return map_get(&self->shaped_like, after) != after;
}
