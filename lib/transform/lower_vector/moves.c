/* Pieces of the ops that put a vector together from others: inserts and shuffles. */
#include "dialect/vector/shapes.h"
#include "support/integer.h"
#include "transform/lower_vector/pieces.h"

static Window written_window(const Op *op)
{
    if (op->kind == VECTOR_INSERT_STRIDED_SLICE)
        return strided_window(op);
    Window window = {attr_ints(op_attr(op, "static_position")),
                     ints_copy(shape_of(result(op, 0)->type))};
    for (int dim = 0; dim < window.offsets.count; dim++)
        window.sizes.at[dim] = 1;
    while (window.offsets.count < window.sizes.count)
        PUSH(window.offsets, 0);
    return window;
}

Value *derive_insert(Lowering *self, Op *op, Ints position, int64_t count)
{
    Value *part = operand(op, 0), *into = operand(op, 1);
    Window window = written_window(op);
    Ints there = {0};
    int64_t first = 0, end = 1; /* of the lanes that are written, counted from `position` */
    for (int dim = 0; dim < position.count; dim++) {
        int64_t start = window.offsets.at[dim] - position.at[dim];
        first = max_int(start, 0);
        end = min_int(start + window.sizes.at[dim], dim == position.count - 1 ? count : 1);
        if (first >= end)
            return piece(self, into, position, count);
        if (dim >= position.count - part->type->rank)
            PUSH(there, first - start);
    }
    Value *written = piece(self, part, there, end - first);
    if (end - first == count)
        return written;
    Value *rest = piece(self, into, position, count);
    Builder *at = place_for(self, result(op, 0));
    return end - first == 1 ? build_vector_insert(at, written, rest, INTS(first))
                            : build_strided_insert(at, written, rest, INTS(first));
}

/* The operand that has this item of the shuffle, and the item's index in it. */
static Value *shuffled_operand(const Op *op, int64_t item, int64_t *index)
{
    Type *lhs = operand(op, 0)->type;
    int64_t chosen = max_int(op_attr(op, "mask")->ints[item], 0);
    int64_t length = lhs->rank ? lhs->shape[0] : 1;
    *index = chosen < length ? chosen : chosen - length;
    return operand(op, chosen >= length);
}

static Origin origin_of(Lowering *self, const Op *op, int64_t item)
{
    int64_t index;
    Value *source = shuffled_operand(op, item, &index);
    int64_t width = source->type->shape[0], lanes = min_int(lanes_for(self, source), width);
    int64_t start = piece_start(index, width, lanes);
    return (Origin){piece(self, source, INTS(start), lanes), index - start};
}

/* One shuffle joins the first two registers that have any of the lanes, and one each further. */
Value *shuffle_registers(Builder *at, Origins origins)
{
    int count = origins.count;
    Value *joined = origins.at[0].holder, *next;
    do {
        Ints lanes = ints_iota(count);
        next = NULL;
        for (int i = 0; i < count; i++) {
            next = next || origins.at[i].holder == joined ? next : origins.at[i].holder;
            lanes.at[i] = origins.at[i].holder == joined ? origins.at[i].lane
                          : origins.at[i].holder == next
                              ? origins.at[i].lane + joined->type->shape[0]
                              : 0;
        }
        Value *shuffled = build_shuffle(at, joined, next ? next : joined, lanes);
        bool is_complete = true;
        for (int i = 0; i < count; i++) {
            if (origins.at[i].holder == joined || origins.at[i].holder == next)
                origins.at[i] = (Origin){shuffled, i};
            is_complete &= origins.at[i].holder == shuffled;
        }
        joined = shuffled;
        next = is_complete ? NULL : next;
    } while (next);
    return joined;
}

Value *derive_shuffle(Lowering *self, Op *op, Ints position, int64_t count)
{
    int64_t index, other;
    Value *source = shuffled_operand(op, position.at[0], &index);
    bool is_run = true, is_splat = true;
    for (int i = 1; i < count && position.count == 1; i++) {
        bool is_same_source = shuffled_operand(op, position.at[0] + i, &other) == source;
        is_run &= is_same_source && other == index + i;
        is_splat &= is_same_source && other == index;
    }
    Ints there = moved(position, 0, index - position.at[0]);
    there.count = source->type->rank;
    if (is_run || is_splat)
        return piece_along(self, source, there, is_run ? there.count - 1 : -1, count);
    if (element_count(operand(op, 0)->type) == 1 || element_count(operand(op, 1)->type) == 1)
        return NULL;
    Origins origins = {0};
    for (int i = 0; i < count; i++)
        PUSH(origins, origin_of(self, op, position.at[0] + i));
    return shuffle_registers(place_for(self, result(op, 0)), origins);
}
