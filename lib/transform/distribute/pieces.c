#include "transform/distribute/pieces.h"

#include "analysis/effects.h"
#include "analysis/index.h"
#include "dialect/vector/shapes.h"
#include "transform/common/build_index.h"

/* Longer chains are fetched, which bounds the stack and the search for writes. */
enum { MAX_DEPTH = 1000, MAX_DISTANCE = 4096 };

typedef struct Made {
    Box box;
    Value *piece;
    struct Made *next;
} Made;

Box whole_box(const Value *value)
{
    Ints sizes = is_vector(value->type) ? shape_of(value->type) : (Ints){0};
    return (Box){constant_exprs(ints_filled(sizes.count, 0)), sizes};
}

bool is_whole(const Value *value, Box box)
{
    return !is_vector(value->type) || ints_equal(box.sizes, shape_of(value->type));
}

bool same_box(Box a, Box b)
{
    for (int dim = 0; dim < a.offsets.count; dim++)
        if (a.offsets.at[dim] != b.offsets.at[dim])
            return false;
    return ints_equal(a.sizes, b.sizes);
}

Value *cut_whole(Cutter *self, Value *value)
{
    return cut_piece(self, value, whole_box(value));
}

bool can_cut_transfer(const Op *op)
{
    Transfer transfer = transfer_of(op);
    return is_scalar(transfer.base->type->element) && !transfer.type->scalable &&
           (!transfer.mask ||
            (keeps_dim_order(transfer.map) && transfer.mask->type->rank == transfer.type->rank));
}

Transfer cut_transfer(Cutter *self, const Op *op, Box box)
{
    Transfer transfer = transfer_of(op);
    Values indices = {0};
    for (int i = 0; i < transfer.indices.count; i++)
        PUSH(indices, cut_whole(self, transfer.indices.at[i]));
    transfer.indices = indices;
    transfer.indices = build_shifted_indices(self->at, &transfer, box.offsets);
    transfer.type = with_shape(transfer.type, box.sizes);
    if (transfer.mask)
        transfer.mask = cut_piece(self, transfer.mask, box);
    if (transfer.padding)
        transfer.padding = cut_whole(self, transfer.padding);
    return transfer;
}

/* Per dim of an operand, the dim of the result that runs with it, or -1. */
static Ints result_dims(const Op *op, int index)
{
    Type *from = operand(op, index)->type, *to = result(op, 0)->type;
    Ints dims = ints_iota(is_vector(from) ? from->rank : 0);
    for (int dim = 0; dim < dims.count; dim++) {
        int aligned = dim + to->rank - from->rank;
        if (op->kind == VECTOR_CONTRACT)
            dims.at[dim] = map_find_dim(contraction_map(op, 2),
                                        (int)map_dims(contraction_map(op, index)).at[dim]);
        else if (op->kind == VECTOR_TRANSPOSE)
            dims.at[dim] = ints_find(attr_ints(op_attr(op, "permutation")), dim);
        else if (op->kind == VECTOR_BROADCAST)
            dims.at[dim] = from->shape[dim] == to->shape[aligned] ? aligned : -1;
        else if (op->kind == VECTOR_EXTRACT)
            dims.at[dim] = aligned < 0 ? -1 : aligned;
        else if (!has_trait(op, ELEMENTWISE))
            dims.at[dim] = -1;
    }
    return dims;
}

static Box operand_box(const Op *op, int index, Box box)
{
    Ints dims = result_dims(op, index);
    Box part = whole_box(operand(op, index));
    part.sizes = ints_copy(part.sizes);
    for (int dim = 0; dim < dims.count; dim++)
        if (dims.at[dim] >= 0) {
            part.offsets.at[dim] = box.offsets.at[dims.at[dim]];
            part.sizes.at[dim] = box.sizes.at[dims.at[dim]];
        }
    return part;
}

static bool can_cut(const Op *op, Box box)
{
    if (op->num_results != 1 || op->num_regions || is_tensor(result(op, 0)->type))
        return false;
    if (op->kind == VECTOR_TRANSFER_READ)
        return can_cut_transfer(op);
    for (int i = 0; i < op->num_operands; i++)
        if (!is_scalar(operand(op, i)->type) && !is_vector(operand(op, i)->type))
            return false;
    if (op->kind == ARITH_CONSTANT)
        return is_whole(result(op, 0), box) || attr_is_splat(op_attr(op, "value"), &(Bits){0});
    return has_trait(op, ELEMENTWISE) || op->kind == VECTOR_CONTRACT ||
           op->kind == VECTOR_TRANSPOSE || op->kind == VECTOR_BROADCAST ||
           op->kind == VECTOR_EXTRACT || op->kind == AFFINE_APPLY ||
           (op->kind == VECTOR_SHAPE_CAST && is_whole(result(op, 0), box));
}

static Value *cut_op(Cutter *self, Op *op, Box box)
{
    Value *whole = result(op, 0);
    Type *type = is_whole(whole, box) ? whole->type : with_shape(whole->type, box.sizes);
    if (op->kind == VECTOR_TRANSFER_READ)
        return build_transfer_read(self->at, cut_transfer(self, op, box));
    if (op->kind == ARITH_CONSTANT && type != whole->type)
        return build_splat_constant(self->at, type, attr_element(op_attr(op, "value"), 0));
    Values operands = {0};
    for (int i = 0; i < op->num_operands; i++)
        PUSH(operands, cut_piece(self, operand(op, i), operand_box(op, i, box)));
    return result(build_clone_with(self->at, op, operands, TYPES(type)), 0);
}

Value *cut_piece(Cutter *self, Value *value, Box box)
{
    for (Made *made = map_get(&self->made, value); made; made = made->next)
        if (same_box(made->box, box))
            return made->piece;
    Op *op = value->op;
    self->depth++;
    bool follows =
        op && self->depth < MAX_DEPTH && can_cut(op, box) && self->may_follow(self, op, box);
    Value *piece =
        follows ? named(cut_op(self, op, box), value->name) : self->fetch(self, value, box);
    self->depth--;
    Made *made = NEW(Made);
    *made = (Made){box, piece, map_get(&self->made, value)};
    map_put(&self->made, value, made);
    return piece;
}

Value *build_spill(Builder *at, Value *vector)
{
    Box box = whole_box(vector);
    Value *empty = build_empty(at, constant_exprs(box.sizes), vector->type->element);
    Values zeros = build_indices(at, box.offsets);
    return build_transfer_write(at, (Transfer){.base = empty, .indices = zeros, .vector = vector});
}

Value *build_box_read(Builder *at, Value *tensor, Box box)
{
    return build_transfer_read(at,
                               (Transfer){.base = tensor,
                                          .indices = build_indices(at, box.offsets),
                                          .type = vector_type(box.sizes, tensor->type->element)});
}

bool reads_same_at(const Op *read, const Op *end)
{
    Value *base = operand(read, 0);
    int distance = 0;
    for (const Op *op = read->next; is_memref(base->type) && op != end; op = op->next)
        if (++distance > MAX_DISTANCE || may_write_to(op, base))
            return false;
    return true;
}

void erase_dead_chain(Value *value)
{
    Values pending = {0};
    PUSH(pending, value);
    while (pending.count) {
        Op *op = pending.at[--pending.count]->op;
        if (!op || is_erased(op) || op_has_uses(op) || may_write_memory(op))
            continue;
        Values operands = op_operands(op);
        erase_op(op);
        PUSH_ALL(pending, operands);
    }
}
