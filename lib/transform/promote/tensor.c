/*
 *   use(%t)   =>   %own = bufferization.alloc_tensor()
 *                  use(bufferization.materialize_in_destination %t in %own)
 */
#include "dialect/linalg/structured.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/promote/promote.h"

static bool is_only_overwritten(const Value *tensor)
{
    FOR_USES (use, tensor) {
        if (!has_trait(use->user, STRUCTURED) || use_index(use) < input_count(use->user))
            return false;
        Structured s = structured_of(use->user);
        if (reads_operand(&s, use_index(use)) || !writes_every_element(&s, use_index(use)))
            return false;
    }
    return true;
}

static Value *build_own_tensor(Builder *at, Value *like, Attr *memory_space)
{
    Values sizes = {0};
    for (int dim = 0; dim < like->type->rank; dim++)
        if (like->type->shape[dim] == DYNAMIC)
            PUSH(sizes, build_index(at, expr_extent(like, dim)));
    Attr *attrs = ATTRS(SEGMENTS(sizes.count, 0, 0), {"memory_space", memory_space});
    return result(build(at, BUFFERIZATION_ALLOC_TENSOR, sizes, TYPES(like->type), attrs), 0);
}

bool promote_tensor(Value *tensor, Attr *memory_space, Value **promoted, Diagnostic *why)
{
    Op *owner = tensor->op ? tensor->op : block_owner(tensor->block);
    if (!is_tensor(tensor->type) || tensor->type->rank == UNRANKED)
        return refuse(why, owner, "only a ranked tensor can be promoted");
    if (tensor->op && op_parent(owner)->kind == VECTOR_MASK)
        return refuse(why, owner, "promote the result of the vector.mask round it");
    VEC(Use *) uses = {0};
    FOR_USES (use, tensor) {
        if (use->user->kind == TENSOR_PARALLEL_INSERT_SLICE && use_index(use) == 1)
            return refuse(why, owner, "the workers of an scf.forall must write its own outputs");
        PUSH(uses, use);
    }
    bool needs_elements = !is_only_overwritten(tensor);
    Builder *at =
        tensor->op ? builder_after(owner) : builder_at_start(tensor->block, owner->location);
    *promoted = build_own_tensor(at, tensor, memory_space);
    if (needs_elements)
        *promoted = build_value(at, BUFFERIZATION_MATERIALIZE_IN_DESTINATION,
                                VALUES(tensor, *promoted), tensor->type, NULL);
    for (int i = 0; i < uses.count; i++)
        set_operand(uses.at[i]->user, use_index(uses.at[i]), *promoted);
    return true;
}
