#include "transform/common/constants.h"

#include <stdlib.h>

#include "analysis/slice.h"
#include "dialect/arith/build.h"
#include "dialect/tensor/shape.h"
#include "transform/common/constant_rows.h"
#include "transform/common/elements.h"

enum {
    MAX_DEPTH = 32,
    FREE_ELEMENTS = 1 << 16, /* a tensor may have this many, */
    MAX_GROWTH = 16,         /* plus this many for each element of the constants */
};

/* The tensors on the way are attributes that are not interned, and last only for one evaluation. */
typedef struct {
    Map known; /* of values */
    int depth;
    int64_t given_elements;
    VEC(void *) buffers;
} Evaluator;

static Attr *evaluate(Evaluator *self, Value *value);

static Attr *temporary(Type *type, const void *data)
{
    struct AttrData *made = NEW(struct AttrData);
    *made = (struct AttrData){
        .kind = ATTR_ELEMENTS, .count = (int)element_count(type), .type = type, .data = data};
    return made;
}

static Strided sliced(Strided view, Ints offsets, Ints steps)
{
    view.strides = ints_copy(view.strides);
    for (int dim = 0; dim < offsets.count; dim++) {
        view.offset += offsets.at[dim] * view.strides.at[dim];
        view.strides.at[dim] *= steps.at[dim];
    }
    return view;
}

/* A tensor to write to, which holds `start` if that is not NULL. */
static bool allocate(Evaluator *self, Type *type, Attr *start, Strided *view)
{
    if (element_count(type) > FREE_ELEMENTS + MAX_GROWTH * self->given_elements ||
        element_count(type) > INT32_MAX)
        return false;
    PUSH(self->buffers, allocate_elements(type));
    *view = dense_view(type, LAST(self->buffers));
    if (start)
        copy_box(*view, view_of_constant(start), shape_of(type));
    return true;
}

static Attr *evaluate_outer(void *self, Value *value)
{
    return evaluate(self, value);
}

/* The constant of each operand, or NULL for an init that is overwritten unread. */
static Attr **evaluate_operands(Evaluator *self, const Structured *s)
{
    Attr **constants = NEW_ARRAY(Attr *, s->maps.count);
    for (int i = 0; i < s->maps.count; i++) {
        bool is_needed = i < s->num_inputs || reads_operand(s, i) || !is_elementwise(s);
        constants[i] = is_needed ? evaluate(self, operand(s->op, i)) : NULL;
        if ((is_needed && !constants[i]) || !has_static_shape(operand(s->op, i)->type))
            return NULL;
    }
    return constants;
}

/* Every point computes the same, so one stands for all. */
static bool is_uniform(const Structured *s, Attr **constants)
{
    for (int i = 0; i < s->maps.count; i++)
        if (reads_operand(s, i) && !attr_is_splat(constants[i], &(Bits){0}))
            return false;
    return is_elementwise(s) && !index_ops_of(s).count;
}

static Attr *evaluate_structured(Evaluator *self, Value *value)
{
    Structured s = structured_of(value->op);
    Attr **constants = evaluate_operands(self, &s);
    if (!constants)
        return NULL;
    bool is_splat = is_uniform(&s, constants);
    Strided *views = NEW_ARRAY(Strided, s.maps.count);
    for (int i = 0; i < s.maps.count; i++) {
        Type *type = operand(s.op, i)->type;
        if (i < s.num_inputs || is_splat)
            views[i] = view_of_constant(constants[i] ? constants[i] : splat_attr(type, 0));
        else if (!allocate(self, type, constants[i], &views[i]))
            return NULL;
        if (!view_through_map(&views[i], s.maps.at[i]))
            return NULL;
    }
    Ints extents = is_splat ? ints_filled(s.num_loops, 1) : static_values(loop_extents(&s));
    Strided made = views[s.num_inputs + value->index];
    Value *yielded = operand(s.body->last, value->index);
    if (is_elementwise(&s) && s.body->first == s.body->last && yielded->block == s.body &&
        yielded->index < s.num_inputs)
        copy_box(made, views[yielded->index], extents);
    else if (!evaluate_points(&s, views, extents, evaluate_outer, self))
        return NULL;
    return is_splat ? splat_attr(value->type, bits_load(made.element, made.data, 0))
                    : temporary(value->type, made.data);
}

static Attr *evaluate_elementwise(Evaluator *self, Value *value)
{
    Op *op = value->op;
    Attr *constants[MOST_SCALAR_OPERANDS];
    bool is_splat = true;
    Bits operands[MOST_SCALAR_OPERANDS], results[2];
    for (int i = 0; i < op->num_operands; i++) {
        constants[i] = evaluate(self, operand(op, i));
        if (!constants[i])
            return NULL;
        is_splat &= attr_is_splat(constants[i], &operands[i]);
    }
    if (is_splat && !evaluate_element(op, operands, results))
        return NULL;
    if (is_splat)
        return is_scalar(value->type) ? scalar_attr(value->type, results[value->index])
                                      : splat_attr(value->type, results[value->index]);
    Strided made;
    if (!allocate(self, value->type, NULL, &made))
        return NULL;
    for (int64_t n = 0, count = element_count(value->type); n < count; n++) {
        for (int i = 0; i < op->num_operands; i++)
            if (is_shaped(constants[i]->type))
                operands[i] = attr_element(constants[i], n);
        if (!evaluate_element(op, operands, results))
            return NULL;
        bits_store(made.element, made.data, n, results[value->index]);
    }
    return temporary(value->type, made.data);
}

static Attr *reshaped(Attr *source, Type *type)
{
    Bits bits;
    if (!source || element_count(source->type) != element_count(type))
        return NULL;
    if (attr_is_splat(source, &bits))
        return splat_attr(type, bits);
    return temporary(type, source->data);
}

/* The box of `view` that a slice is, if it is constant and lies inside `shape`. */
static bool slice_view(Strided *view, Ints shape, Slice slice)
{
    Ints offsets = static_values(slice.offsets), sizes = static_values(slice.sizes),
         steps = static_values(slice.strides);
    for (int dim = 0; dim < shape.count; dim++)
        if (offsets.at[dim] < 0 || sizes.at[dim] < 1 || steps.at[dim] < 1 ||
            steps.at[dim] > shape.at[dim] || offsets.at[dim] >= shape.at[dim] ||
            (shape.at[dim] - 1 - offsets.at[dim]) / steps.at[dim] < sizes.at[dim] - 1)
            return false;
    *view = sliced(*view, offsets, steps);
    return true;
}

static Attr *evaluate_extract(Evaluator *self, Op *op)
{
    Attr *source = evaluate(self, operand(op, 0));
    Type *type = result(op, 0)->type;
    Bits bits;
    if (!source || attr_is_splat(source, &bits))
        return source ? splat_attr(type, bits) : NULL;
    Strided from = view_of_constant(source), made;
    if (!slice_view(&from, shape_of(source->type), slice_of(op)) ||
        !allocate(self, type, NULL, &made))
        return NULL;
    from.strides = ints_permuted(from.strides, kept_dims(op));
    copy_box(made, from, shape_of(type));
    return temporary(type, made.data);
}

static Attr *inserted(Evaluator *self, Attr *part, Attr *whole, Slice slice, Ints kept)
{
    Strided made;
    if (!part || !whole || !allocate(self, whole->type, whole, &made) ||
        !slice_view(&made, shape_of(whole->type), slice))
        return NULL;
    made.strides = ints_permuted(made.strides, kept);
    copy_box(made, view_of_constant(part), shape_of(part->type));
    return temporary(whole->type, made.data);
}

static Attr *evaluate_pad(Evaluator *self, Op *pad)
{
    Attr *padding = uniform_padding(pad) ? evaluate(self, uniform_padding(pad)) : NULL;
    if (!padding)
        return NULL;
    Slice place = slice_at(mixed_list(pad, "static_low", 1), extents_of(operand(pad, 0)));
    return inserted(self, evaluate(self, operand(pad, 0)),
                    splat_attr(result(pad, 0)->type, padding->bits), place,
                    ints_iota(place.sizes.count));
}

static Attr *evaluate_filter_transform(Evaluator *self, Op *op)
{
    Attr *filter = evaluate(self, operand(op, 0));
    Type *type = result(op, 0)->type;
    Strided made;
    return filter && allocate(self, type, NULL, &made) &&
                   evaluate_winograd_filter(op, view_of_constant(filter), made)
               ? temporary(type, made.data)
               : NULL;
}

static Attr *evaluate_result(Evaluator *self, Value *value)
{
    Op *op = value->op;
    switch (op->kind) {
    case TENSOR_EMPTY:
        return splat_attr(value->type, 0);
    case TENSOR_CAST:
    case TENSOR_EXPAND_SHAPE:
    case TENSOR_COLLAPSE_SHAPE:
        return reshaped(evaluate(self, operand(op, 0)), value->type);
    case TENSOR_EXTRACT_SLICE:
        return evaluate_extract(self, op);
    case TENSOR_INSERT_SLICE: {
        Attr *part = evaluate(self, operand(op, 0));
        return inserted(self, part, evaluate(self, operand(op, 1)), slice_of(op), kept_dims(op));
    }
    case LINALG_WINOGRAD_FILTER:
        return evaluate_filter_transform(self, op);
    case TENSOR_PAD:
        return evaluate_pad(self, op);
    default:
        if (has_trait(op, STRUCTURED))
            return evaluate_structured(self, value);
        return op->info->evaluate && op->num_operands <= MOST_SCALAR_OPERANDS
                   ? evaluate_elementwise(self, value)
                   : NULL;
    }
}

/* A failure ends the whole evaluation, so only successes need remembering. */
static Attr *evaluate(Evaluator *self, Value *value)
{
    Type *type = value->type;
    Attr *constant = map_get(&self->known, value);
    if (constant || !value->op || self->depth == MAX_DEPTH || !is_scalar(element_of(type)) ||
        is_memref(type) || type->layout || type->scalable || !has_static_shape(type))
        return constant;
    constant = constant_of(value);
    if (!constant) {
        self->depth++;
        constant = evaluate_result(self, value);
        self->depth--;
    } else if (constant->kind == ATTR_ELEMENTS && constant->data) {
        self->given_elements += constant->count;
    } else if (constant->kind != ATTR_SCALAR) {
        return NULL;
    }
    map_put(&self->known, value, constant);
    return constant;
}

/* Elements that were not computed belong to a constant, and are interned already. */
Attr *evaluate_constant(Value *value)
{
    Evaluator self = {0};
    Attr *constant = evaluate(&self, value), *adopted = NULL;
    for (int i = 0; i < self.buffers.count; i++)
        if (constant && constant->kind == ATTR_ELEMENTS && constant->data == self.buffers.at[i])
            adopted = adopt_elements(constant->type, self.buffers.at[i]);
        else
            free(self.buffers.at[i]);
    return adopted || !constant ? adopted : attr_intern(*constant);
}

Value *fold_to_constant(Value *value)
{
    Attr *constant = evaluate_constant(value);
    if (!constant || constant_of(value))
        return constant ? value : NULL;
    Value *folded = build_constant(builder_before(value->op), constant);
    replace_uses(value, folded);
    return folded;
}

static bool has_only_constants_behind(const Value *value, int *fuel)
{
    if (!value->op || value->op->kind == FUNC_CALL || --*fuel < 0)
        return false;
    for (int i = 0; i < value->op->num_operands; i++)
        if (!has_only_constants_behind(operand(value->op, i), fuel))
            return false;
    return value->op->num_operands || constant_of(value) || value->op->kind == TENSOR_EMPTY;
}

bool stems_from_constant(const Value *value)
{
    return has_only_constants_behind(value, &(int){2 * MAX_DEPTH});
}
