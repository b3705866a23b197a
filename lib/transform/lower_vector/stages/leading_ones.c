/* Ops lose their leading dims of size 1: extracts go before them, and a broadcast after. */
#include "transform/lower_vector/stages/parts.h"

static Value *stripped(Builder *at, Value *value, int count)
{
    return count > 0 && is_vector(value->type)
               ? build_vector_extract(at, value, ints_filled(count, 0))
               : value;
}

static bool replace_restored(const Rewrite *self, Op *op, Values values)
{
    for (int i = 0; i < values.count; i++)
        values.at[i] = build_broadcast(self->at, values.at[i], result(op, i)->type);
    replace_op(op, values);
    return true;
}

static bool strip_transfer(const Rewrite *self, Op *op, int count)
{
    if (!expect_in_bounds(self, op, ints_iota(count)))
        return false;
    Transfer transfer = transfer_of(op);
    if (transfer.vector)
        transfer.vector = stripped(self->at, transfer.vector, count);
    transfer = reshaped_transfer(self->at, transfer, all_after(shape_of(transfer.type), count),
                                 without_first_results(transfer.map, count),
                                 all_after(transfer.in_bounds, count));
    Value *value = build_transfer(self->at, transfer);
    return transfer.vector ? replace_by(op, value) : replace_restored(self, op, VALUES(value));
}

static Value *strip_insert(Builder *at, const Op *op, int count)
{
    Value *into = stripped(at, operand(op, 1), count);
    Value *part = stripped(at, operand(op, 0), operand(op, 0)->type->rank - into->type->rank);
    if (op->kind == VECTOR_INSERT_STRIDED_SLICE)
        return build_strided_insert(at, part, into, all_after(strided_window(op).offsets, count));
    return build_vector_insert(at, part, into,
                               all_after(attr_ints(op_attr(op, "static_position")), count));
}

static Value *strip_extract(Builder *at, const Op *op, int count)
{
    Window window = strided_window(op);
    return build_strided_extract(at, stripped(at, operand(op, 0), count),
                                 all_after(window.offsets, count), all_after(window.sizes, count));
}

static Value *strip_contraction(Builder *at, const Op *op)
{
    Contraction c = contraction_of(op);
    int64_t loop = c.loops[ACC].at[0];
    c = contraction_at(at, with_loop_first(at, c, loop), loop, 0);
    return build_contraction(at, &c);
}

static int strippable_dims(const Op *op)
{
    if (is_transfer(op))
        return leading_ones(transfer_of(op).type);
    if (op->kind == VECTOR_EXTRACT_STRIDED_SLICE)
        return leading_ones(operand(op, 0)->type);
    bool fits = is_vector_elementwise(op) || op->kind == VECTOR_CONTRACT ||
                op->kind == VECTOR_INSERT_STRIDED_SLICE ||
                (op->kind == VECTOR_INSERT && has_static_position(op));
    return fits ? leading_ones(result(op, 0)->type) : 0;
}

static bool has_leading_ones(const Op *op)
{
    return strippable_dims(op) > 0;
}

static bool strip_leading_ones(const Rewrite *self, Op *op)
{
    int count = strippable_dims(op);
    if (is_transfer(op))
        return strip_transfer(self, op, count);
    if (op->kind == VECTOR_CONTRACT)
        return replace_restored(self, op, VALUES(strip_contraction(self->at, op)));
    if (op->kind == VECTOR_EXTRACT_STRIDED_SLICE)
        return replace_restored(self, op, VALUES(strip_extract(self->at, op, count)));
    if (!is_vector_elementwise(op))
        return replace_restored(self, op, VALUES(strip_insert(self->at, op, count)));
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = stripped(self->at, operands.at[i], count);
    Type *type = indexed_type(result(op, 0)->type, count);
    return replace_restored(self, op, build_elementwise_like(self->at, op, operands, type));
}

const Stage leading_ones_stage = {"leading-ones", has_leading_ones, strip_leading_ones, UNMASKS};
