/* Loads and stores, masked or not, a register at a time. */
#include "transform/common/build_index.h"
#include "transform/lower_vector/pieces.h"
#include "transform/lower_vector/stages/parts.h"

static Transfer access_of(const Op *op)
{
    int first = op->kind == VECTOR_STORE, last = op->num_operands - 1;
    Value *base = operand(op, first);
    Value *vector = op->num_results ? NULL : operand(op, first ? 0 : last);
    bool is_masked = op->kind == VECTOR_MASKEDLOAD || op->kind == VECTOR_MASKEDSTORE;
    return (Transfer){.base = base,
                      .indices = operand_range(op, first + 1, base->type->rank),
                      .type = (vector ? vector : result(op, 0))->type,
                      .vector = vector,
                      .padding = op->kind == VECTOR_MASKEDLOAD ? operand(op, last) : NULL,
                      .mask = is_masked ? operand(op, last - 1) : NULL};
}

bool can_split_access(const Op *op)
{
    if (op->kind != VECTOR_LOAD && op->kind != VECTOR_STORE && op->kind != VECTOR_MASKEDLOAD &&
        op->kind != VECTOR_MASKEDSTORE)
        return false;
    Transfer whole = access_of(op);
    return is_scalar(whole.base->type->element) && whole.type->rank <= whole.indices.count;
}

static Value *lanes_of(Lowering *self, Builder *at, Value *vector, Ints position, int64_t count)
{
    return vector ? build_broadcast(at, piece(self, vector, position, count),
                                    vector_type(INTS(count), vector->type->element))
                  : NULL;
}

Value *build_access_piece(Lowering *self, Op *op, Ints position, int64_t count)
{
    Builder *at = builder_before(op);
    Transfer part = access_of(op);
    part.map = minor_identity_map(part.indices.count, part.type->rank);
    part.indices = build_shifted_indices(at, &part, constant_exprs(position));
    if (count == 1 && !part.mask && names_element(part.base, indices_of(part.indices))) {
        part.type = part.type->element;
        part.vector = part.vector ? piece(self, part.vector, position, 1) : NULL;
        return build_plain_access(at, &part);
    }
    part.type = vector_type(INTS(count), part.type->element);
    part.vector = lanes_of(self, at, part.vector, position, count);
    part.mask = lanes_of(self, at, part.mask, position, count);
    part.padding = lanes_of(self, at, part.padding, position, count);
    Value *value = build_plain_access(at, &part);
    if (op->kind == VECTOR_STORE)
        set_attr(op->previous, "nontemporal", op_attr(op, "nontemporal"));
    return value && count == 1 ? build_vector_extract(at, value, INTS(0)) : value;
}

Value *derive_gather(Lowering *self, Op *op, Ints position, int64_t count)
{
    Builder *at = builder_before(self->user);
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        if (is_vector(operands.at[i]->type))
            operands.at[i] = lanes_of(self, at, operands.at[i], position, count);
    Value *value = build_value(at, VECTOR_GATHER, operands, LAST(operands)->type, op->attrs);
    return count == 1 ? build_vector_extract(at, value, INTS(0)) : value;
}

void lower_store(Lowering *self, Op *op)
{
    FOR_PIECES (cursor, self, access_of(op).vector)
        build_access_piece(self, op, cursor.position, cursor.count);
    erase_op(op);
}
