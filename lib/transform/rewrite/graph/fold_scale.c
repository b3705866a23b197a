/*
 *   y = (conv(x, w) - mean[f]) * scale[f] + shift[f]   =>   y = conv(x, w * scale[f]) + bias[f]
 *
 * A channel is a point of the parallel loops that the weights follow.
 */
#include <float.h>
#include <math.h>

#include "analysis/groups.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/common/constants.h"
#include "transform/common/elements.h"
#include "transform/common/legality.h"
#include "transform/common/size_checks.h"
#include "transform/common/strided.h"
#include "transform/rewrite/graph/weights.h"
#include "transform/rewrite/remake.h"
#include "transform/rewrite/rewrite.h"

/* A larger factor might take products out of range where results stay inside. */
static const double MOST_FACTOR = 0x1p40;

typedef struct {
    Structured product, user;
    int weights, link;    /* operands: of the product, and of the user */
    Ints channel_loops;   /* of the product */
    Ints sizes;           /* per channel loop */
    double *scale, *bias; /* per channel */
    Value *end;           /* what the user's body has made of the product by then */
    bool is_scaled;
    bool has_underflowed; /* a scale, as its factors were multiplied */
} Folding;

/* From the channel loops to those of an op that sees the product's result through `map`. */
static AffineMap *channel_point(const Folding *self, AffineMap *map)
{
    Exprs point = constant_exprs(ints_filled(map->num_dims, 0));
    Ints loops = map_dims(map);
    for (int i = 0; i < self->channel_loops.count; i++) {
        int dim = map_find_dim(LAST(self->product.maps), (int)self->channel_loops.at[i]);
        if (loops.at[dim] >= 0)
            point.at[loops.at[dim]] = expr_dim(i);
    }
    return affine_map(self->channel_loops.count, 0, point);
}

static double *values_in(const Folding *self, Strided view)
{
    double *values = NEW_ARRAY(double, ints_product(self->sizes)), *next = values;
    Ints point = ints_filled(self->sizes.count, 0);
    do
        *next++ = bits_to_double(view.element,
                                 bits_load(view.element, view.data, position_in(&view, point)));
    while (ints_advance(point, self->sizes));
    return values;
}

/* A value of a body for each channel; NULL unless it is a constant that no other loop changes. */
static double *per_channel(const Folding *self, const Structured *s, int link, Value *value)
{
    bool is_input = value->block == s->body && value->index < s->num_inputs;
    AffineMap *map = is_input ? s->maps.at[value->index] : affine_map(s->num_loops, 0, (Exprs){0});
    AffineMap *point = channel_point(self, s->maps.at[link]);
    Exprs extents = loop_extents(s);
    for (int loop = 0; loop < s->num_loops; loop++)
        if (map_uses_dim(map, loop) && expr_is(point->results[loop], 0) &&
            !expr_is(extents.at[loop], 1))
            return NULL;
    Attr *constant = evaluate_constant(is_input ? operand(s->op, value->index) : value);
    if (!constant)
        return NULL;
    Strided view = view_of_constant(constant);
    return view_through_map(&view, map_compose(map, point)) ? values_in(self, view) : NULL;
}

static double *starting_values(const Folding *self)
{
    Value *init = structured_init(&self->product, 0);
    Attr *splat = constant_of(init);
    if (splat && attr_is_splat(splat, &(Bits){0}))
        return values_in(self, view_of_constant(splat_attr(with_shape(init->type, self->sizes),
                                                           attr_element(splat, 0))));
    if (!init->op || !has_trait(init->op, STRUCTURED) || init->op->num_results != 1)
        return NULL;
    Structured s = structured_of(init->op);
    return is_broadcast(&s) ? per_channel(self, &s, s.num_inputs, operand(s.body->last, 0)) : NULL;
}

/* Takes in the one op that uses `end`, if that keeps it a scaled product plus a bias. */
static bool absorb_next(Folding *self)
{
    Op *op = has_one_use(self->end) ? self->end->uses->user : NULL;
    int kind = op && op->block == self->user.body ? op->kind : OP_KIND_COUNT;
    bool is_left = op && operand(op, 0) == self->end;
    bool scales = kind == ARITH_MULF || (kind == ARITH_DIVF && is_left);
    double *other = scales || kind == ARITH_ADDF || kind == ARITH_SUBF
                        ? per_channel(self, &self->user, self->link, operand(op, is_left))
                        : NULL;
    if (!other)
        return false;
    for (int64_t i = 0, count = ints_product(self->sizes); i < count; i++) {
        double sign = kind == ARITH_SUBF && !is_left ? -1 : 1;
        double factor = !scales ? sign : kind == ARITH_DIVF ? 1 / other[i] : other[i];
        double term = scales ? 0 : kind == ARITH_SUBF && is_left ? -other[i] : other[i];
        self->has_underflowed |=
            self->scale[i] != 0 && factor != 0 && fabs(self->scale[i] * factor) < DBL_MIN;
        self->scale[i] *= factor;
        self->bias[i] = self->bias[i] * factor + term;
    }
    self->is_scaled |= scales;
    self->end = result(op, 0);
    return true;
}

static bool is_moderate(const Folding *self)
{
    for (int64_t i = 0, count = ints_product(self->sizes); i < count; i++)
        if (!(fabs(self->scale[i]) < MOST_FACTOR && fabs(self->bias[i]) < MOST_FACTOR))
            return false;
    return true;
}

static Value *source_of_weights(Value *value)
{
    while (value->op && is_reshape(value->op))
        value = operand(value->op, 0);
    return value;
}

/* Bounds on the magnitudes of some numbers, zeros and infinities aside. */
typedef struct {
    double least, most;
} Magnitudes;

static void include_magnitude(Magnitudes *range, double number)
{
    double size = fabs(number);
    if (size < range->least && size > 0)
        range->least = size;
    if (size > range->most && size < INFINITY)
        range->most = size;
}

/* Both ranges start at 1, so that the scales alone are covered too. */
static bool keeps_weights_in_range(const Folding *self)
{
    Attr *constant = constant_of(source_of_weights(operand(self->product.op, self->weights)));
    Type *element = constant->type->element;
    Magnitudes weights = {1, 1}, scales = {1, 1};
    for (int i = 0; i < constant->count; i++)
        include_magnitude(&weights, bits_to_double(element, bits_load(element, constant->data, i)));
    for (int64_t i = 0, count = ints_product(self->sizes); i < count; i++)
        include_magnitude(&scales, self->scale[i]);
    bool is_single = element->kind == TYPE_F32;
    return !self->has_underflowed &&
           weights.least * scales.least >= (is_single ? FLT_MIN : DBL_MIN) &&
           weights.most * scales.most <= (is_single ? FLT_MAX : DBL_MAX);
}

static bool find_weights(Folding *self, Diagnostic *why)
{
    const Structured *s = &self->product;
    Op *sum = s->num_inputs == 2 && s->op->num_results == 1 ? combiner_of(s, 0) : NULL;
    Op *times =
        sum && sum->kind == ARITH_ADDF ? defined_by(contribution_of(s, 0), ARITH_MULF) : NULL;
    Type *element = times ? result(times, 0)->type : NULL;
    if (!times || operand(times, 0)->block != s->body || operand(times, 1)->block != s->body ||
        operand(times, 0) == operand(times, 1) || element->width < 32 ||
        !map_is_projected_permutation(LAST(s->maps)))
        return refuse(why, s->op, "it is not a sum of products of two f32 or f64 tensors");
    self->weights = constant_of(source_of_weights(operand(s->op, 1))) != NULL;
    Attr *constant = constant_of(source_of_weights(operand(s->op, self->weights)));
    if (!constant || constant->kind != ATTR_ELEMENTS || !constant->data ||
        !has_static_shape(operand(s->op, self->weights)->type) ||
        !map_is_projected_permutation(s->maps.at[self->weights]))
        return refuse(why, s->op, "neither of its inputs is a constant");
    Ints loops = map_dims(s->maps.at[self->weights]);
    for (int dim = 0; dim < loops.count; dim++)
        if (map_uses_dim(LAST(s->maps), (int)loops.at[dim])) {
            PUSH(self->channel_loops, loops.at[dim]);
            PUSH(self->sizes, operand(s->op, self->weights)->type->shape[dim]);
        }
    return ints_product(self->sizes) || refuse(why, s->op, "it has no iterations");
}

/* The operand's elements reach the op's results: it is read, or is an init that is partly kept. */
static bool depends_on_operand(const Structured *s, int index)
{
    return reads_operand(s, index) || (index >= s->num_inputs && !writes_every_element(s, index));
}

/* An init that the user overwrites may be the product too, as exporters write it. */
static bool find_user(Folding *self, Diagnostic *why)
{
    Value *value = result(self->product.op, 0);
    Op *user = sole_user(value);
    int reads = 0;
    if (user && user->kind == LINALG_GENERIC && user->num_results) {
        self->user = structured_of(user);
        for (int i = 0; i < user->num_operands; i++)
            if (operand(user, i) == value && depends_on_operand(&self->user, i) && !reads++)
                self->link = i;
    }
    if (reads != 1 || self->link >= self->user.num_inputs ||
        !is_indexed_plainly(&self->user, self->link))
        return refuse(why, self->product.op, "its result is not read by just one linalg.generic");
    self->end = self->user.body->arguments.at[self->link];
    return true;
}

static Value *build_channels(const Folding *self, const double *values, const char *name)
{
    Type *type = with_shape(result(self->product.op, 0)->type, self->sizes);
    void *data = allocate_elements(type);
    for (int64_t i = 0; i < element_count(type); i++)
        bits_store(type->element, data, i, bits_from_double(type->element, values[i]));
    return named(build_constant(builder_before(self->product.op), adopt_elements(type, data)),
                 name);
}

/* An op, not a constant: it is folded once, along with whatever else is done to the weights. */
static void scale_weights(const Folding *self)
{
    Op *op = self->product.op;
    Builder *at = builder_before(op);
    Value *weights = operand(op, self->weights),
          *scale = build_channels(self, self->scale, "scale");
    Ints dims = {0};
    for (int i = 0; i < self->channel_loops.count; i++)
        PUSH(dims,
             map_find_dim(self->product.maps.at[self->weights], (int)self->channel_loops.at[i]));
    AffineMap *all = identity_map(weights->type->rank);
    Value *empty = build_empty(at, extents_of(weights), weights->type->element);
    Op *scaled = build_generic(at, VALUES(weights, scale), VALUES(empty),
                               AFFINE_MAPS(all, projection_map(all->count, dims), all), 0);
    Builder *inside = builder_at_end(op_body(scaled), op->location);
    Values factors = op_body(scaled)->arguments;
    build(inside, LINALG_YIELD,
          VALUES(build_binary(inside, ARITH_MULF, factors.at[0], factors.at[1])), NO_TYPES, NULL);
    set_operand(op, self->weights, name_after(result(scaled, 0), weights, "_scaled", "scaled"));
}

static void start_from_zero(const Folding *self)
{
    Builder *at = builder_before(self->product.op);
    Value *init = structured_init(&self->product, 0), *zero = build_zero(at, init->type->element);
    if (init->op && has_trait(init->op, STRUCTURED))
        build_size_checks(init->op);
    Value *zeros = build_fill(at, zero, build_empty(at, extents_of(init), zero->type));
    set_operand(self->product.op, self->product.num_inputs,
                build_shaped_cast(at, zeros, init->type));
}

static void add_bias(const Folding *self)
{
    Builder *at = builder_after(self->end->op);
    Value *stand_in = build_zero(at, self->end->type);
    Value *sum = self->user.body->arguments.at[self->link];
    Op *addition = build(at, ARITH_ADDF, VALUES(sum, stand_in), TYPES(sum->type), NULL);
    replace_uses(self->end, result(addition, 0));
    Exprs channel = {0};
    for (int i = 0; i < self->channel_loops.count; i++) {
        int dim = map_find_dim(LAST(self->product.maps), (int)self->channel_loops.at[i]);
        PUSH(channel, self->user.maps.at[self->link]->results[dim]);
    }
    Op *user = read_instead(self->user.op, stand_in, build_channels(self, self->bias, "bias"),
                            affine_map(self->user.num_loops, 0, channel));
    erase_unneeded_inputs(user, &user, &(Diagnostic){0});
}

bool fold_scale(const Context *context, Op *product, Diagnostic *why)
{
    if (!expect_structured(product, why))
        return false;
    Folding self = {.product = structured_of(product)};
    if (context->fp == FP_STRICT)
        return refuse(why, product, "scaled weights round differently, which --fp strict forbids");
    if (!find_weights(&self, why) || !find_user(&self, why))
        return false;
    if (!(self.bias = starting_values(&self)))
        return refuse(why, product, "it does not start from a constant per channel");
    self.scale = NEW_ARRAY(double, ints_product(self.sizes));
    for (int64_t i = 0; i < ints_product(self.sizes); i++)
        self.scale[i] = 1;
    while (absorb_next(&self))
        continue;
    if (!self.is_scaled)
        return refuse(why, product, "its result is not scaled by a constant per channel");
    if (!is_moderate(&self))
        return refuse(why, product, "its scale or bias is too large to fold safely");
    if (!keeps_weights_in_range(&self))
        return refuse(why, product, "its scaled weights might underflow or overflow");
    scale_weights(&self);
    start_from_zero(&self);
    add_bias(&self);
    return true;
}
