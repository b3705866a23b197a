/*
 * A small matrix product whose rows fill up to half a register takes two rows at a time. One
 * shuffle of two rows of the left factor then stands for two broadcasts from memory.
 */
#include "dialect/linalg/structured.h"
#include "support/integer.h"
#include "transform/lower_vector/pieces.h"

/* In narrower registers the rows would be too short for this to pay. */
enum { MIN_VECTOR_BITS = 512, MIN_STEPS = 4 };

static int half_width(Type *sums)
{
    int half = 2;
    while (half < sums->shape[1])
        half *= 2;
    return half;
}

bool can_pair_rows(const Lowering *self, const Op *op)
{
    AffineMaps maps = maps_in(op_attr(op, "indexing_maps"));
    Type *lhs = operand(op, 0)->type, *sums = result(op, 0)->type;
    if (self->context->target->vector_bits < MIN_VECTOR_BITS || op_attr(op, "kind") ||
        !is_vector(sums) || sums->rank != 2 || lhs->rank != 2 || operand(op, 1)->type->rank != 2 ||
        lhs->element != sums->element || operand(op, 1)->type->element != sums->element ||
        storage_bytes(sums->element) < 4)
        return false;
    Ints a = map_dims(maps.at[0]), b = map_dims(maps.at[1]), c = map_dims(maps.at[2]);
    int64_t lanes = lanes_for(self, result(op, 0));
    return a.at[0] == c.at[0] && a.at[1] == b.at[0] && b.at[1] == c.at[1] && sums->shape[0] > 1 &&
           sums->shape[1] > 1 && 2 * half_width(sums) == lanes && lhs->shape[1] >= MIN_STEPS;
}

/* The same columns of two rows, each in one half of a register. */
static Value *build_halves(Lowering *self, Op *op, int index, Ints rows, int64_t column)
{
    Value *matrix = operand(op, index);
    int half = half_width(result(op, 0)->type);
    int64_t length = min_int(matrix->type->shape[1] - column, half);
    Values parts = {0};
    for (int i = 0; i < 2; i++) {
        Value *part = piece(self, matrix,
                            INTS(min_int(rows.at[i], matrix->type->shape[0] - 1), column), length);
        PUSH(parts, build_broadcast(builder_before(op), part,
                                    vector_type(INTS(length), matrix->type->element)));
    }
    Ints lanes = ZEROED(Ints, 2 * half);
    for (int i = 0; i < lanes.count; i++)
        lanes.at[i] =
            min_int(i % half, length - 1) + (i >= half && parts.at[0] != parts.at[1] ? length : 0);
    return build_shuffle(builder_before(op), parts.at[0], parts.at[1], lanes);
}

/* Each half repeats its own lane `lane`. */
static Value *build_repeated_halves(Builder *at, Value *halves, int64_t lane)
{
    Ints lanes = ints_filled((int)halves->type->shape[0], lane);
    for (int i = lanes.count / 2; i < lanes.count; i++)
        lanes.at[i] += lanes.count / 2;
    return build_shuffle(at, halves, halves, lanes);
}

void lower_paired_rows(Lowering *self, Op *op)
{
    Value *total = result(op, 0);
    Builder *at = builder_before(op);
    int64_t height = total->type->shape[0], width = total->type->shape[1];
    int half = half_width(total->type);
    Values sums = {0}, factors = ZEROED(Values, (int)ceil_div(height, 2));
    for (int64_t row = 0; row < height; row += 2)
        PUSH(sums, build_halves(self, op, 2, INTS(row, row + 1), 0));
    for (int64_t step = 0; step < operand(op, 0)->type->shape[1]; step++) {
        Value *b = build_halves(self, op, 1, INTS(step, step), 0);
        for (int64_t i = 0; i < sums.count; i++) {
            if (step % half == 0)
                factors.at[i] = build_halves(self, op, 0, INTS(2 * i, 2 * i + 1), step);
            Value *a = build_repeated_halves(at, factors.at[i], step % half);
            sums.at[i] = build_multiply_add(self, at, a, b, sums.at[i]);
        }
    }
    for (int64_t row = 0; row < height; row++)
        set_piece(self, total, INTS(row, 0), width,
                  build_strided_extract(at, sums.at[row / 2], INTS(row % 2 * half), INTS(width)));
    split_of(self, total)->is_stored = true;
}
