#include "transform/common/constants.h"

#include <math.h>

#include "analysis/iteration.h"
#include "analysis/slice.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/winograd.h"
#include "dialect/tensor/shape.h"

enum {
    MAX_DEPTH = 32,
    MAX_STEPS = 1 << 28,     /* scalar ops, to evaluate one structured op */
    FREE_ELEMENTS = 1 << 16, /* a tensor may have this many, */
    MAX_GROWTH = 16,         /* plus this many for each element of the constants */
    MOST_OPERANDS = 3,
};

typedef struct {
    Map known; /* of values */
    int depth;
    int64_t given_elements;
} Evaluator;

/* Elements in memory, reached from a point of some box. */
typedef struct {
    Type *element;
    void *data;
    int64_t offset;
    Ints strides;
} View;

static Attr *evaluate(Evaluator *self, Value *value);

static View view_of(Attr *constant)
{
    Type *element = element_of(constant->type);
    Ints shape = shape_of(constant->type);
    Bits bits;
    if (!attr_is_splat(constant, &bits))
        return (View){element, (void *)constant->data, 0, dense_strides(shape)};
    View view = {element, NEW(Bits), 0, ints_filled(shape.count, 0)};
    bits_store(element, view.data, 0, bits);
    return view;
}

static View sliced(View view, Ints offsets, Ints steps)
{
    view.strides = ints_copy(view.strides);
    for (int dim = 0; dim < offsets.count; dim++) {
        view.offset += offsets.at[dim] * view.strides.at[dim];
        view.strides.at[dim] *= steps.at[dim];
    }
    return view;
}

static int64_t position_in(const View *view, Ints point)
{
    int64_t position = view->offset;
    for (int dim = 0; dim < point.count; dim++)
        position += point.at[dim] * view->strides.at[dim];
    return position;
}

static void copy_box(View to, View from, Ints sizes)
{
    if (!ints_product(sizes))
        return;
    int outer = sizes.count ? sizes.count - 1 : 0;
    int64_t width = sizes.count ? LAST(sizes) : 1, to_step = sizes.count ? LAST(to.strides) : 0,
            from_step = sizes.count ? LAST(from.strides) : 0;
    Ints row = ints_filled(outer, 0);
    do {
        int64_t target = position_in(&to, row), source = position_in(&from, row);
        for (int64_t i = 0; i < width; i++)
            bits_store(to.element, to.data, target + i * to_step,
                       bits_load(from.element, from.data, source + i * from_step));
    } while (ints_advance(row, (Ints){sizes.at, outer, 0}));
}

/* A tensor to write to, which holds `start` if that is not NULL. */
static bool allocate(const Evaluator *self, Type *type, Attr *start, View *view)
{
    int64_t count = element_count(type);
    if (count > FREE_ELEMENTS + MAX_GROWTH * self->given_elements)
        return false;
    void *data = arena_alloc((size_t)(count * storage_bytes(type->element)));
    *view = (View){type->element, data, 0, dense_strides(shape_of(type))};
    if (start)
        copy_box(*view, view_of(start), shape_of(type));
    return true;
}

/* The view from a structured op's loops. False if the map is not linear. */
static bool through_map(View *view, AffineMap *map)
{
    Ints strides = ints_filled(map->num_dims, 0);
    for (int dim = 0; dim < map->count; dim++) {
        Sum sum = sum_of(expr_canonical(map->results[dim]));
        view->offset += sum.constant * view->strides.at[dim];
        for (int i = 0; i < sum.terms.count; i++) {
            Term term = sum.terms.at[i];
            if (term.atom->kind != EXPR_DIM)
                return false;
            strides.at[term.atom->number] += term.factor * view->strides.at[dim];
        }
    }
    view->strides = strides;
    return true;
}

static bool evaluate_element(const Op *op, const Bits *operands, Bits *results)
{
    Type *type = element_of(result(op, 0)->type);
    return op->info->evaluate(op, operands, results) &&
           !(is_float(type) && isnan(bits_to_double(type, results[0])));
}

/* An op of a body, with the cells that hold its values. Without an op it reads a loop's index. */
typedef struct {
    const Op *op;
    Bits *operands[MOST_OPERANDS], *results;
    int64_t loop;
} Instruction;

typedef struct {
    Map cells;
    VEC(Instruction) instructions;
    Bits *arguments;
    VEC(Bits *) yielded;
} Program;

/* A value from outside the body gets its cell when it is first asked for. */
static Bits *cell_of(Evaluator *self, Program *program, Value *value)
{
    Bits *cell = map_get(&program->cells, value);
    Attr *constant = cell || !is_scalar(value->type) ? NULL : evaluate(self, value);
    return constant ? arena_copy(&constant->bits, sizeof(Bits)) : cell;
}

static bool compile_op(Evaluator *self, Program *program, Op *op)
{
    Instruction instruction = {.results = NEW_ARRAY(Bits, op->num_results)};
    if (op->kind == LINALG_INDEX)
        instruction.loop = attr_int(op_attr(op, "dim"));
    else if (op->info->evaluate && op->num_operands <= MOST_OPERANDS)
        instruction.op = op;
    else
        return op->num_results == 1 && constant_of(result(op, 0));
    for (int i = 0; i < op->num_operands; i++) {
        instruction.operands[i] = cell_of(self, program, operand(op, i));
        if (!instruction.operands[i])
            return false;
    }
    for (int i = 0; i < op->num_results; i++)
        map_put(&program->cells, result(op, i), &instruction.results[i]);
    PUSH(program->instructions, instruction);
    return true;
}

static bool compile_body(Evaluator *self, Program *program, const Block *body)
{
    program->arguments = NEW_ARRAY(Bits, body->arguments.count);
    for (int i = 0; i < body->arguments.count; i++)
        map_put(&program->cells, body->arguments.at[i], &program->arguments[i]);
    for (Op *op = body->first; op != body->last; op = op->next)
        if (!compile_op(self, program, op))
            return false;
    for (int i = 0; i < body->last->num_operands; i++) {
        PUSH(program->yielded, cell_of(self, program, operand(body->last, i)));
        if (!LAST(program->yielded))
            return false;
    }
    return true;
}

static bool run_body(const Program *program, Ints point)
{
    for (int i = 0; i < program->instructions.count; i++) {
        const Instruction *next = &program->instructions.at[i];
        Bits operands[MOST_OPERANDS];
        for (int j = 0; next->op && j < next->op->num_operands; j++)
            operands[j] = *next->operands[j];
        if (!next->op)
            next->results[0] = (Bits)point.at[next->loop];
        else if (!evaluate_element(next->op, operands, next->results))
            return false;
    }
    return true;
}

static bool run_points(Evaluator *self, const Structured *s, const View *views, Ints extents)
{
    Program program = {0};
    if (!compile_body(self, &program, s->body) ||
        ints_product(INTS(ints_product(extents), program.instructions.count + 1)) > MAX_STEPS)
        return false;
    Ints point = ints_filled(extents.count, 0), positions = ints_filled(s->maps.count, 0);
    for (bool more = ints_product(extents) > 0; more; more = ints_advance(point, extents)) {
        for (int i = 0; i < s->maps.count; i++) {
            positions.at[i] = position_in(&views[i], point);
            program.arguments[i] = bits_load(views[i].element, views[i].data, positions.at[i]);
        }
        if (!run_body(&program, point))
            return false;
        for (int i = s->num_inputs; i < s->maps.count; i++)
            bits_store(views[i].element, views[i].data, positions.at[i],
                       *program.yielded.at[i - s->num_inputs]);
    }
    return true;
}

static Attr *evaluate_structured(Evaluator *self, Value *value)
{
    Structured s = structured_of(value->op);
    View *views = NEW_ARRAY(View, s.maps.count);
    Value *yielded = operand(s.body->last, value->index);
    bool only_moves = is_elementwise(&s) && s.body->first == s.body->last;
    for (int i = 0; i < s.maps.count; i++) {
        Type *type = operand(s.op, i)->type;
        bool is_needed = i < s.num_inputs || reads_operand(&s, i) || !is_elementwise(&s);
        Attr *constant = is_needed ? evaluate(self, operand(s.op, i)) : NULL;
        Bits bits;
        if ((is_needed && !constant) || !has_static_shape(type))
            return NULL;
        if (only_moves && yielded == s.body->arguments.at[i] && attr_is_splat(constant, &bits))
            return splat_attr(value->type, bits);
        if (i < s.num_inputs)
            views[i] = view_of(constant);
        else if (!allocate(self, type, constant, &views[i]))
            return NULL;
        if (!through_map(&views[i], s.maps.at[i]))
            return NULL;
    }
    Ints extents = static_values(loop_extents(&s));
    View made = views[s.num_inputs + value->index];
    if (only_moves && yielded->block == s.body && yielded->index < s.num_inputs)
        copy_box(made, views[yielded->index], extents);
    else if (!run_points(self, &s, views, extents))
        return NULL;
    return elements_attr(value->type, made.data);
}

static Attr *evaluate_elementwise(Evaluator *self, Value *value)
{
    Op *op = value->op;
    Attr *constants[MOST_OPERANDS];
    bool is_splat = true;
    Bits operands[MOST_OPERANDS], results[2];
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
    View made;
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
    return elements_attr(value->type, made.data);
}

static Attr *reshaped(Attr *source, Type *type)
{
    Bits bits;
    if (!source || element_count(source->type) != element_count(type))
        return NULL;
    if (attr_is_splat(source, &bits))
        return splat_attr(type, bits);
    struct AttrData same = *source;
    same.type = type;
    same.text = NULL;
    return attr_intern(same);
}

/* The box of `view` that a slice is, if it is constant and lies inside `shape`. */
static bool slice_view(View *view, Ints shape, Slice slice)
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
    View from = view_of(source), made;
    if (!slice_view(&from, shape_of(source->type), slice_of(op)) ||
        !allocate(self, type, NULL, &made))
        return NULL;
    from.strides = ints_permuted(from.strides, kept_dims(op));
    copy_box(made, from, shape_of(type));
    return elements_attr(type, made.data);
}

static Attr *inserted(Evaluator *self, Attr *part, Attr *whole, Slice slice, Ints kept)
{
    View made;
    if (!part || !whole || !allocate(self, whole->type, whole, &made) ||
        !slice_view(&made, shape_of(whole->type), slice))
        return NULL;
    made.strides = ints_permuted(made.strides, kept);
    copy_box(made, view_of(part), shape_of(part->type));
    return elements_attr(whole->type, made.data);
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
    View made;
    if (!filter || !allocate(self, type, NULL, &made))
        return NULL;
    Recipe recipe = winograd_recipe(op);
    Bits *slots = NEW_ARRAY(Bits, recipe.num_sources + recipe.num_inits + recipe.steps.count);
    int64_t channels = type->shape[2], filters = type->shape[3];
    for (int64_t n = 0; n < channels * filters; n++) {
        int64_t first = n % filters * recipe.num_sources * channels + n / filters;
        for (int i = 0; i < recipe.num_sources; i++)
            slots[i] = attr_element(filter, first + i * channels);
        follow_recipe(&recipe, type->element, slots);
        for (int i = 0; i < recipe.num_inits; i++) {
            Bits point = slots[recipe.results.at[i]];
            if (isnan(bits_to_double(type->element, point)))
                return NULL;
            bits_store(type->element, made.data, i * channels * filters + n, point);
        }
    }
    return elements_attr(type, made.data);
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
        return op->info->evaluate && op->num_operands <= MOST_OPERANDS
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

Attr *evaluate_constant(Value *value)
{
    return evaluate(&(Evaluator){0}, value);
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
