/* Ops that work along the last dim are done row by row, and interleaving becomes a shuffle. */
#include "transform/lower_vector/stages/parts.h"

/* The vector whose first dim is taken apart, or NULL for an op that does not work by rows. */
static Type *type_of_rows(const Op *op)
{
    switch (op->kind) {
    case VECTOR_BITCAST:
    case VECTOR_INTERLEAVE:
    case VECTOR_DEINTERLEAVE:
    case VECTOR_GATHER:
    case VECTOR_FROM_ELEMENTS:
        return result(op, 0)->type;
    case VECTOR_TO_ELEMENTS:
        return operand(op, 0)->type;
    default:
        return NULL;
    }
}

static bool has_rows(const Op *op)
{
    return type_of_rows(op) && type_of_rows(op)->rank > 1;
}

static Values build_row(Builder *at, const Op *op, int row, int count)
{
    int share = op->num_operands / count;
    Values operands =
        op->kind == VECTOR_FROM_ELEMENTS ? operand_range(op, row * share, share) : op_operands(op);
    for (int i = 0; i < operands.count; i++)
        if (is_vector(operands.at[i]->type))
            operands.at[i] = build_vector_extract(at, operands.at[i], INTS(row));
    Types types = types_of(op_results(op));
    if (op->kind == VECTOR_TO_ELEMENTS)
        types.count /= count;
    for (int i = 0; op->kind != VECTOR_TO_ELEMENTS && i < types.count; i++)
        types.at[i] = indexed_type(types.at[i], 1);
    return op_results(build(at, op->kind, operands, types, op->attrs));
}

static bool lower_to_rows(const Rewrite *self, Op *op)
{
    Type *type = type_of_rows(op);
    if (type->scalable & 1)
        return refuse(self->why, op, "the number of rows is scalable");
    if (!can_unroll(self, op, element_count(type) / LAST(shape_of(type))))
        return false;
    bool gives_elements = op->kind == VECTOR_TO_ELEMENTS;
    Values totals = {0};
    for (int i = 0; !gives_elements && i < op->num_results; i++)
        PUSH(totals, build_zero(self->at, result(op, i)->type));
    for (int row = 0; row < type->shape[0]; row++) {
        Values parts = build_row(self->at, op, row, (int)type->shape[0]);
        if (gives_elements)
            PUSH_ALL(totals, parts);
        for (int i = 0; !gives_elements && i < totals.count; i++)
            totals.at[i] = build_vector_insert(self->at, parts.at[i], totals.at[i], INTS(row));
    }
    replace_op(op, totals);
    return true;
}

const Stage rows_stage = {"rows", has_rows, lower_to_rows, UNMASKS | TAKES_SCALABLE};

static bool is_interleaving(const Op *op)
{
    return op->kind == VECTOR_INTERLEAVE || op->kind == VECTOR_DEINTERLEAVE;
}

static bool lower_interleaving(const Rewrite *self, Op *op)
{
    if (has_rows(op))
        return lower_to_rows(self, op);
    int64_t count = element_count(result(op, 0)->type);
    if (!can_unroll(self, op, count))
        return false;
    Values results = {0};
    for (int i = 0; i < op->num_results; i++) {
        Ints lanes = {0};
        for (int64_t lane = 0; lane < count; lane++)
            PUSH(lanes,
                 op->kind == VECTOR_INTERLEAVE ? lane / 2 + lane % 2 * (count / 2) : 2 * lane + i);
        PUSH(results,
             build_shuffle(self->at, operand(op, 0), operand(op, op->num_operands - 1), lanes));
    }
    replace_op(op, results);
    return true;
}

const Stage interleave_stage = {"interleave", is_interleaving, lower_interleaving, 0};
