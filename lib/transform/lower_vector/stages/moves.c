/* Transposes, shape casts and broadcasts, as extracts, inserts and shuffles. */
#include "ir/syntax.h"
#include "support/integer.h"
#include "transform/lower_vector/stages/parts.h"

static bool is_transpose(const Op *op)
{
    return op->kind == VECTOR_TRANSPOSE;
}

static Value *build_flat_shuffle(Builder *at, Value *source, Ints permutation, Ints shape)
{
    Ints strides = ints_permuted(dense_strides(shape_of(source->type)), permutation);
    Ints lanes = {0}, position = ints_filled(shape.count, 0);
    do {
        int64_t lane = 0;
        for (int dim = 0; dim < shape.count; dim++)
            lane += position.at[dim] * strides.at[dim];
        PUSH(lanes, lane);
    } while (ints_advance(position, shape));
    Value *flat = build_shape_cast(at, source, INTS(lanes.count));
    return build_shape_cast(at, build_shuffle(at, flat, flat, lanes), shape);
}

static bool lower_transpose(const Rewrite *self, Op *op)
{
    Builder *at = self->at;
    Ints permutation = attr_ints(op_attr(op, "permutation")), shape = shape_of(result(op, 0)->type);
    /* Trailing dims that stay in place move as whole vectors. */
    int moving = permutation.count;
    while (moving && permutation.at[moving - 1] == moving - 1)
        moving--;
    if (!moving)
        return replace_by(op, operand(op, 0));
    bool shuffles = self->how->transpose > TRANSPOSE_ELTWISE;
    if (!can_unroll(self, op, ints_product(shuffles ? shape : first_of(shape, moving))))
        return false;
    if (shuffles)
        return replace_by(op, build_flat_shuffle(at, operand(op, 0), permutation, shape));
    Ints position = ints_filled(moving, 0), back = ints_inverse(first_of(permutation, moving));
    Value *total = build_zero(at, result(op, 0)->type);
    do {
        Value *part = build_vector_extract(at, operand(op, 0), ints_permuted(position, back));
        total = build_vector_insert(at, part, total, position);
    } while (ints_advance(position, first_of(shape, moving)));
    return replace_by(op, total);
}

const Stage transpose_stage = {"transpose", is_transpose, lower_transpose, 0};

/* Turns four rows into four registers, each with column i in its low half and i + 4 in its high. */
static void transpose_halves(Builder *at, Value **rows)
{
    Ints unpack[] = {INTS(0, 8, 1, 9, 4, 12, 5, 13), INTS(2, 10, 3, 11, 6, 14, 7, 15)};
    Ints blend = INTS(0, 1, 10, 11, 4, 5, 14, 15);
    Value *given[] = {rows[0], rows[1], rows[2], rows[3]};
    for (int high = 0; high < 2; high++) {
        Value *upper = build_shuffle(at, given[0], given[1], unpack[high]);
        Value *lower = build_shuffle(at, given[2], given[3], unpack[high]);
        Value *crossed = build_shuffle(at, upper, lower, INTS(2, 3, 8, 9, 6, 7, 12, 13));
        *rows++ = build_shuffle(at, upper, crossed, blend);
        *rows++ = build_shuffle(at, crossed, lower, blend);
    }
}

static Value *build_network(Builder *at, Value *matrix)
{
    Ints permute[] = {INTS(0, 1, 2, 3, 8, 9, 10, 11), INTS(4, 5, 6, 7, 12, 13, 14, 15)};
    int count = (int)matrix->type->shape[0];
    Value *rows[8] = {0};
    for (int i = 0; i < count; i++)
        rows[i] = build_vector_extract(at, matrix, INTS(i));
    for (int i = 0; i < count; i += 4)
        transpose_halves(at, rows + i);
    Value *total = build_zero(at, matrix->type);
    for (int i = 0; i < count; i++) {
        int first = count == 4 ? i % 2 * 2 : i % 4, second = first + (count == 4 ? 1 : 4);
        Value *row = build_shuffle(at, rows[first], rows[second], permute[2 * i >= count]);
        total = build_vector_insert(at, row, total, INTS(i));
    }
    return total;
}

static bool lower_transpose_avx2(const Rewrite *self, Op *op)
{
    Type *type = operand(op, 0)->type;
    Ints permutation = attr_ints(op_attr(op, "permutation")), wide = {0};
    for (int i = 0; i < permutation.count; i++)
        if (type->shape[permutation.at[i]] > 1)
            PUSH(wide, permutation.at[i]);
    if (type->element->kind != TYPE_F32 || wide.count != 2 || wide.at[0] < wide.at[1])
        return refuse(self->why, op, "the network needs f32, and just two dims above 1 that swap");
    int64_t rows = type->shape[wide.at[1]], columns = type->shape[wide.at[0]];
    bool takes_4 = self->how->avx2_4x8 || !self->how->avx2_8x8;
    bool takes_8 = self->how->avx2_8x8 || !self->how->avx2_4x8;
    if (columns != 8 || !((rows == 4 && takes_4) || (rows == 8 && takes_8)))
        return refuse(self->why, op, "no chosen network transposes %s", type_text(type));
    Value *matrix = build_shape_cast(self->at, operand(op, 0), INTS(rows, columns));
    return replace_by(op, build_shape_cast(self->at, build_network(self->at, matrix),
                                           shape_of(result(op, 0)->type)));
}

const Stage transpose_avx2_stage = {"transpose-avx2", is_transpose, lower_transpose_avx2, 0};

static bool is_shape_cast(const Op *op)
{
    return op->kind == VECTOR_SHAPE_CAST;
}

static Value *move_run(Builder *at, Value *source, Ints from, Value *into, Ints to, int64_t count)
{
    if (count == 1)
        return build_vector_insert(at, build_vector_extract(at, source, from), into, to);
    Value *row = build_vector_extract(at, source, first_of(from, from.count - 1));
    Value *run = build_strided_extract(at, row, INTS(LAST(from)), INTS(count));
    if (count == into->type->shape[to.count - 1])
        return build_vector_insert(at, run, into, first_of(to, to.count - 1));
    return build_strided_insert(at, run, into, to);
}

static bool advance_by_run(Ints position, Ints shape, int64_t count)
{
    if (position.count)
        LAST(position) += count - 1;
    return ints_advance(position, shape);
}

/* Moves the longest runs that lie within a row on both sides. */
static bool lower_shape_cast(const Rewrite *self, Op *op)
{
    Ints old = shape_of(operand(op, 0)->type), new = shape_of(result(op, 0)->type);
    int64_t count = old.count && new.count ? greatest_common_divisor(LAST(old), LAST(new)) : 1;
    if (!can_unroll(self, op, ints_product(old) / count))
        return false;
    Ints from = ints_filled(old.count, 0), to = ints_filled(new.count, 0);
    Value *total = build_zero(self->at, result(op, 0)->type);
    do {
        total = move_run(self->at, operand(op, 0), from, total, to, count);
        advance_by_run(from, old, count);
    } while (advance_by_run(to, new, count));
    return replace_by(op, total);
}

const Stage shape_cast_stage = {"shape-cast", is_shape_cast, lower_shape_cast, 0};

/* A splat, of a scalar to one dim, is as low as it goes. */
static bool is_broadcast_of_rows(const Op *op)
{
    return op->kind == VECTOR_BROADCAST &&
           (is_vector(operand(op, 0)->type) || result(op, 0)->type->rank > 1);
}

static Value *build_splats(Builder *at, Value *source, Type *type)
{
    if (source->type == type)
        return source;
    if (type->rank <= 1) {
        if (is_vector(source->type))
            source = build_vector_extract(at, source, ints_filled(source->type->rank, 0));
        return build_broadcast(at, source, type);
    }
    bool has_dim = source->type->rank == type->rank;
    Value *total = build_zero(at, type), *part = NULL;
    for (int64_t i = 0; i < type->shape[0]; i++) {
        if (!part || (has_dim && source->type->shape[0] > 1))
            part = build_splats(at, has_dim ? build_vector_extract(at, source, INTS(i)) : source,
                                indexed_type(type, 1));
        total = build_vector_insert(at, part, total, INTS(i));
    }
    return total;
}

static bool lower_broadcast(const Rewrite *self, Op *op)
{
    Type *type = result(op, 0)->type;
    if (type->scalable && type->scalable != (uint64_t)1 << (type->rank - 1))
        return refuse(self->why, op, "the number of rows is scalable");
    return can_unroll(self, op, type->rank ? element_count(type) / LAST(shape_of(type)) : 1) &&
           replace_by(op, build_splats(self->at, operand(op, 0), type));
}

const Stage broadcast_stage = {"broadcast", is_broadcast_of_rows, lower_broadcast, TAKES_SCALABLE};
