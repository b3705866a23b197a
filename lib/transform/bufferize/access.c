#include "transform/bufferize/access.h"

#include "dialect/linalg/structured.h"
#include "transform/common/transfers.h"

bool is_tensor_view(const Op *op)
{
    return op->kind == TENSOR_EXTRACT_SLICE || op->kind == TENSOR_CAST ||
           op->kind == TENSOR_EXPAND_SHAPE || op->kind == TENSOR_COLLAPSE_SHAPE;
}

bool is_destination(const Use *use)
{
    const Op *op = use->user;
    if (!is_tensor(use->value->type))
        return false;
    if (has_trait(op, STRUCTURED))
        return use_index(use) >= input_count(op);
    switch (op->kind) {
    case TENSOR_INSERT:
    case TENSOR_INSERT_SLICE:
    case TENSOR_PARALLEL_INSERT_SLICE:
    case VECTOR_TRANSFER_WRITE:
        return use_index(use) == 1;
    default:
        return op->kind == VECTOR_SCATTER || op->kind == SCF_FOR || op->kind == SCF_WHILE ||
               op->kind == SCF_FORALL;
    }
}

Value *result_for(const Use *use)
{
    const Op *op = use->user;
    int index = 0;
    for (int i = has_trait(op, STRUCTURED) ? input_count(op) : use_index(use); i < use_index(use);
         i++)
        index += is_tensor(operand(op, i)->type);
    return result(op, index);
}

static bool has_elements(Type *type)
{
    return has_static_shape(type) && element_count(type) > 0;
}

/* A loop that the init's map leaves out may have no trips, and then writes nothing. */
static bool visits_every_element(const Structured *s, int index)
{
    if (map_is_permutation(s->maps.at[index]))
        return true;
    for (int i = 0; i < s->op->num_operands; i++)
        if (!has_elements(operand(s->op, i)->type))
            return false;
    return map_is_projected_permutation(s->maps.at[index]);
}

static Access structured_access(const Use *use)
{
    Structured s = structured_of(use->user);
    int index = use_index(use);
    if (reads_operand(&s, index))
        return ACCESS_READ;
    if (index < s.num_inputs)
        return ACCESS_SHAPE;
    return visits_every_element(&s, index) ? ACCESS_OVERWRITE : ACCESS_UPDATE;
}

static Access write_access(const Op *op)
{
    Transfer write = transfer_of(op);
    Type *base = write.base->type;
    if (write.mask || !is_scalar(base->element))
        return ACCESS_UPDATE;
    bool fills = is_in_bounds(&write) && has_static_shape(base) &&
                 element_count(write.type) == element_count(base);
    return fills ? ACCESS_OVERWRITE : ACCESS_REPLACE;
}

Access access_of(const Use *use)
{
    const Op *op = use->user;
    if (has_trait(op, STRUCTURED))
        return structured_access(use);
    if (is_tensor_view(op))
        return ACCESS_VIEW;
    switch (op->kind) {
    case TENSOR_DIM:
    case TENSOR_RANK:
        return ACCESS_SHAPE;
    case VECTOR_TRANSFER_WRITE:
        return write_access(op);
    case TENSOR_INSERT:
    case TENSOR_INSERT_SLICE:
    case TENSOR_PARALLEL_INSERT_SLICE:
        return is_destination(use) ? ACCESS_REPLACE : ACCESS_READ;
    default:
        return ACCESS_READ;
    }
}

static Place *boxed(Place *place, Slice box)
{
    return sliced_place(place, box, ints_iota(box.sizes.count));
}

static Place *element_place(const Use *use, Place *place)
{
    int rank = use->value->type->rank;
    Exprs position = indices_of(operand_range(use->user, use_index(use) + 1, rank));
    return boxed(place, slice_at(position, constant_exprs(ints_filled(rank, 1))));
}

static Place *transfer_place(const Op *op, Place *place)
{
    Transfer transfer = transfer_of(op);
    return is_scalar(transfer.base->type->element) ? boxed(place, transfer_footprint(&transfer))
                                                   : place;
}

Place *touched_place(const Use *use, Place *place)
{
    const Op *op = use->user;
    switch (op->kind) {
    case TENSOR_EXTRACT:
    case TENSOR_INSERT:
        return element_place(use, place);
    case VECTOR_TRANSFER_READ:
    case VECTOR_TRANSFER_WRITE:
        return transfer_place(op, place);
    case TENSOR_EXTRACT_SLICE:
        return sliced_place(place, slice_of(op), kept_dims(op));
    case TENSOR_INSERT_SLICE:
    case TENSOR_PARALLEL_INSERT_SLICE:
        return is_destination(use) ? sliced_place(place, slice_of(op), kept_dims(op)) : place;
    case TENSOR_EXPAND_SHAPE:
    case TENSOR_COLLAPSE_SHAPE:
        return reshaped_place(place, extents_of(use->value), extents_of(result(op, 0)));
    default:
        return place;
    }
}

static bool has_tensor_arguments(const Op *op)
{
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            for (int j = 0; j < block->arguments.count; j++)
                if (is_tensor(block->arguments.at[j]->type))
                    return true;
    return false;
}

bool touches_tensors(const Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (is_tensor(operand(op, i)->type))
            return true;
    for (int i = 0; i < op->num_results; i++)
        if (is_tensor(result(op, i)->type))
            return true;
    return has_tensor_arguments(op);
}
