/* A bitcast moves to where it has least to do: after an extract, and before an insert. */
#include "support/integer.h"
#include "transform/lower_vector/stages/parts.h"

static Value *build_bitcast(Builder *at, Value *source, Type *element)
{
    Ints shape = ints_copy(shape_of(source->type));
    LAST(shape) = LAST(shape) * source->type->element->width / element->width;
    return build_value(at, VECTOR_BITCAST, VALUES(source), vector_type(shape, element), NULL);
}

/* The same bits, counted in other elements. False unless they are whole ones. */
static bool rescale(Window *window, Type *from, Type *to)
{
    *window = (Window){ints_copy(window->offsets), ints_copy(window->sizes)};
    int64_t start = LAST(window->offsets) * from->width, bits = LAST(window->sizes) * from->width;
    LAST(window->offsets) = start / to->width;
    LAST(window->sizes) = bits / to->width;
    return start % to->width == 0 && bits % to->width == 0;
}

static bool refuse_partial(const Rewrite *self, const Op *op)
{
    return refuse(self->why, op, "this slice does not start and end on whole elements");
}

/* Casts only the fewest whole elements that hold the one that is extracted. */
static bool sink_below_element(const Rewrite *self, Op *op, Value *source, Ints position)
{
    Type *element = result(op, 0)->type;
    int64_t width = source->type->element->width;
    int64_t group = width / greatest_common_divisor(width, element->width);
    Window window = {INTS(LAST(position) / group * group), INTS(group)};
    rescale(&window, element, source->type->element);
    if (element_count(source->type) == window.sizes.at[0] && position.count == 1)
        return refuse(self->why, op, "the bitcast is already as small as it can be");
    Value *row = build_vector_extract(self->at, source, first_of(position, position.count - 1));
    Value *part = build_strided_extract(self->at, row, window.offsets, window.sizes);
    return replace_by(op, build_vector_extract(self->at, build_bitcast(self->at, part, element),
                                               INTS(LAST(position) % group)));
}

static bool sink_below_extract(const Rewrite *self, Op *op)
{
    Value *source = operand(operand(op, 0)->op, 0), *part;
    Type *element = element_of(result(op, 0)->type);
    if (op->kind == VECTOR_EXTRACT) {
        Ints position = attr_ints(op_attr(op, "static_position"));
        if (position.count == source->type->rank)
            return sink_below_element(self, op, source, position);
        part = build_vector_extract(self->at, source, position);
    } else {
        Window window = strided_window(op);
        if (!rescale(&window, element, source->type->element))
            return refuse_partial(self, op);
        part = build_strided_extract(self->at, source, window.offsets, window.sizes);
    }
    return replace_by(op, build_bitcast(self->at, part, element));
}

static bool lift_above_insert(const Rewrite *self, Op *op)
{
    Op *insert = operand(op, 0)->op;
    Type *element = result(op, 0)->type->element;
    bool is_slice = insert->kind == VECTOR_INSERT_STRIDED_SLICE;
    Window window = is_slice ? strided_window(insert) : (Window){0};
    if (!operand(insert, 0)->type->rank ||
        (is_slice && !rescale(&window, operand(op, 0)->type->element, element)))
        return refuse_partial(self, op);
    Value *part = build_bitcast(self->at, operand(insert, 0), element);
    Value *into = build_bitcast(self->at, operand(insert, 1), element);
    return replace_by(op, is_slice
                              ? build_strided_insert(self->at, part, into, window.offsets)
                              : build_vector_insert(self->at, part, into,
                                                    attr_ints(op_attr(insert, "static_position"))));
}

static bool meets_bitcast(const Op *op)
{
    if (!op->num_operands || !operand(op, 0)->op || !operand(op, 0)->type->rank)
        return false;
    const Op *source = operand(op, 0)->op;
    if (op->kind == VECTOR_BITCAST)
        return source->kind == VECTOR_INSERT_STRIDED_SLICE ||
               (source->kind == VECTOR_INSERT && has_static_position(source));
    return source->kind == VECTOR_BITCAST &&
           (op->kind == VECTOR_EXTRACT_STRIDED_SLICE ||
            (op->kind == VECTOR_EXTRACT && has_static_position(op)));
}

static bool move_bitcast(const Rewrite *self, Op *op)
{
    return op->kind == VECTOR_BITCAST ? lift_above_insert(self, op) : sink_below_extract(self, op);
}

const Stage bitcast_stage = {"bitcast", meets_bitcast, move_bitcast, 0};
