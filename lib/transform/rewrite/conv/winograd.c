/*
 *   conv(image, filter)   =>   output_transform(batch_matmul(input_transform(image),
 *                                                            filter_transform(filter)))
 *
 * The transforms want NHWC, FHWC and whole tiles, so other operands are rearranged and padded.
 */
#include "dialect/linalg/winograd.h"

#include <inttypes.h>

#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "transform/common/constants.h"
#include "transform/common/padding.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/rewrite/conv/parts.h"

enum { NO_LOOP = -1 };

typedef struct {
    Convolution conv;
    Builder *at;
    Attr *variant;
    Type *element; /* of all the arithmetic */
    Exprs extents;
    /* Loops, or NO_LOOP where the convolution lacks one. */
    int batch, channel, filter, spatial[WINOGRAD_SIDES], window[WINOGRAD_SIDES];
    /* Per side. One with a window of 1 has a step of 1. */
    int64_t taps[WINOGRAD_SIDES], step[WINOGRAD_SIDES];
    Expr *points[WINOGRAD_SIDES], *tiles[WINOGRAD_SIDES];
} Rewrite;

static bool is_converted_argument(const Value *value, const Structured *s, int index)
{
    if (defined_by(value, ARITH_EXTF) || defined_by(value, ARITH_TRUNCF))
        value = operand(value->op, 0);
    return value == s->body->arguments.at[index];
}

static bool sums_float_products(const Convolution *conv)
{
    const Structured *s = &conv->s;
    Op *sum = combiner_of(s, 0);
    Op *product =
        sum && sum->kind == ARITH_ADDF ? defined_by(contribution_of(s, 0), ARITH_MULF) : NULL;
    for (int i = 0; product && i < 2; i++)
        if (is_converted_argument(operand(product, i), s, conv->image) &&
            is_converted_argument(operand(product, !i), s, conv->filter))
            return is_pure(s->op);
    return false;
}

static bool take_only_loop(LoopSet set, int *loop)
{
    *loop = set ? __builtin_ctzll(set) : NO_LOOP;
    return !(set & (set - 1));
}

static Expr *extent(const Rewrite *self, int64_t loop)
{
    return loop == NO_LOOP ? expr_constant(1) : self->extents.at[loop];
}

/* A 1-D convolution has a single row. */
static bool describe_side(Rewrite *self, int side, int64_t m, int64_t r, Diagnostic *why)
{
    Op *op = self->conv.s.op;
    int index = side + self->conv.slides.count - WINOGRAD_SIDES;
    Slide slide = index < 0 ? (Slide){NO_LOOP, NO_LOOP, 1, 1, 0} : self->conv.slides.at[index];
    Expr *window = extent(self, slide.window), *outputs = extent(self, slide.spatial);
    bool is_kept = expr_is(window, 1);
    if (!is_kept && !expr_is(window, r))
        return refuse(why, op,
                      "its filter is not statically r x r, 1 x r or r x 1 for r = %" PRId64, r);
    if (slide.stride != 1 || (slide.dilation != 1 && !is_kept))
        return refuse(why, op, "Winograd needs strides and dilations of 1; try --do im2col");
    if (is_kept && !expr_is_constant(outputs))
        return refuse(why, op, "its output has a dynamic size where its filter has size 1");
    self->spatial[side] = slide.spatial;
    self->window[side] = slide.window;
    self->taps[side] = window->number;
    self->step[side] = is_kept ? 1 : m;
    self->points[side] = expr_constant(self->step[side] + self->taps[side] - 1);
    self->tiles[side] = expr_binary(EXPR_CEILDIV, outputs, expr_constant(self->step[side]));
    return true;
}

static bool describe(Rewrite *self, Op *op, int64_t m, int64_t r, Diagnostic *why)
{
    const Convolution *conv = &self->conv;
    if (!match_tensor_convolution(op, &self->conv, why))
        return false;
    if (!sums_float_products(conv))
        return refuse(why, op, "Winograd needs a sum of products of floats; try --do im2col");
    if (conv->depth || conv->slides.count > WINOGRAD_SIDES ||
        !take_only_loop(conv->batch, &self->batch) ||
        !take_only_loop(conv->channels, &self->channel) ||
        !take_only_loop(conv->filters, &self->filter))
        return refuse(why, op,
                      "Winograd needs a 1-D or 2-D convolution without groups; try --do im2col");
    self->extents = loop_extents(&conv->s);
    /* The transforms cancel large terms, which would leave nothing of a 16-bit float. */
    self->element =
        float_type(result(op, 0)->type->element->kind == TYPE_F64 ? TYPE_F64 : TYPE_F32);
    return describe_side(self, 0, m, r, why) && describe_side(self, 1, m, r, why) &&
           (self->taps[0] > 1 || self->taps[1] > 1 ||
            refuse(why, op, "its filter has a single tap, so there is nothing to save"));
}

/* How an operand becomes a tensor of rank 4: its dims in this order, then some of size 1 added. */
typedef struct {
    Ints order, kept;
    DimGroups groups;
} Arrangement;

static Arrangement arrangement_of(const Rewrite *self, int index, Ints loops)
{
    AffineMap *map = self->conv.s.maps.at[index];
    Arrangement a = {0};
    for (int slot = 0; slot < loops.count; slot++) {
        for (int dim = 0; loops.at[slot] != NO_LOOP && dim < map->count; dim++)
            if (has_loop(loops_in(map->results[dim]), loops.at[slot])) {
                PUSH(a.order, dim);
                PUSH(a.kept, slot);
            }
        if (a.groups.count < (a.order.count ? a.order.count : 1))
            PUSH(a.groups, (Ints){0});
        PUSH(LAST(a.groups), slot);
    }
    return a;
}

static Value *build_arranged(const Rewrite *self, int index, Ints loops)
{
    Arrangement a = arrangement_of(self, index, loops);
    Value *value =
        build_rearranged(self->at, operand(self->conv.s.op, index), a.order, self->element);
    Exprs sizes = constant_exprs(ints_filled(PLAIN_RANK, 1));
    for (int dim = 0; dim < a.kept.count; dim++)
        sizes.at[a.kept.at[dim]] = extent_of(value, dim);
    return build_expand_shape(self->at, value, a.groups, sizes);
}

/* And not cropped, so that it can be padded further in one go. */
static bool is_padded_with_zeros(const Value *tensor)
{
    Op *pad = defined_by(tensor, TENSOR_PAD);
    Bits bits;
    if (!pad || !uniform_padding(pad) || !is_uniform_constant(uniform_padding(pad), &bits) || bits)
        return false;
    for (int dim = 0; dim < tensor->type->rank; dim++)
        if (pad_high(pad).constants.at[dim] < 0)
            return false;
    return true;
}

/* Cut or padded with zeros to these sizes. */
static Value *build_resized(Builder *at, Value *source, Exprs sizes)
{
    Slice part = slice_copy(whole_slice(source));
    for (int dim = 0; dim < sizes.count; dim++)
        part.sizes.at[dim] = dim == 0 || dim == PLAIN_RANK - 1
                                 ? sizes.at[dim]
                                 : index_simplify(expr_min(part.sizes.at[dim], sizes.at[dim]));
    source = build_slice(at, source, part);
    if (slices_equal(part, slice_at(part.offsets, sizes)))
        return source;
    Exprs high = ZEROED(Exprs, sizes.count);
    for (int dim = 0; dim < sizes.count; dim++)
        high.at[dim] = expr_sub(sizes.at[dim], part.sizes.at[dim]);
    Exprs low = part.offsets;
    if (is_padded_with_zeros(source)) {
        low = mixed_exprs(pad_low(source->op));
        for (int dim = 0; dim < sizes.count; dim++)
            high.at[dim] = expr_add(high.at[dim], mixed_exprs(pad_high(source->op)).at[dim]);
        source = operand(source->op, 0);
    }
    Value *zero = build_zero(at, source->type->element);
    return result(build_pad(at, source, low, high, sizes, zero), 0);
}

/* Of an image that whole tiles cover, or read if `with_overlap`. */
static Exprs covered_sizes(const Rewrite *self, int channel, bool with_overlap)
{
    Exprs sizes = {0};
    PUSH(sizes, extent(self, self->batch));
    for (int side = 0; side < WINOGRAD_SIDES; side++)
        PUSH(sizes, expr_plus(expr_times(self->tiles[side], self->step[side]),
                              with_overlap ? self->taps[side] - 1 : 0));
    PUSH(sizes, extent(self, channel));
    return sizes;
}

static Exprs transformed_sizes(const Rewrite *self, int channel)
{
    return exprs_copy(EXPRS(self->points[0], self->points[1], self->tiles[0], self->tiles[1],
                            extent(self, self->batch), extent(self, channel)));
}

static Value *build_transform(const Rewrite *self, OpKind kind, Value *source, Exprs sizes)
{
    Value *empty = build_empty(self->at, sizes, self->element);
    return build_winograd(self->at, kind, self->variant, source, empty);
}

static Value *build_filter(const Rewrite *self)
{
    Ints loops = INTS(self->filter, self->window[0], self->window[1], self->channel);
    Value *filter = build_arranged(self, self->conv.filter, loops);
    Exprs sizes = EXPRS(extent(self, self->filter), expr_constant(self->taps[0]),
                        expr_constant(self->taps[1]), extent(self, self->channel));
    filter = build_shaped_cast(self->at, filter, with_shape(filter->type, static_values(sizes)));
    Value *transformed =
        build_transform(self, LINALG_WINOGRAD_FILTER, filter,
                        EXPRS(self->points[0], self->points[1], sizes.at[3], sizes.at[0]));
    Value *constant = fold_to_constant(transformed);
    return named(constant ? constant : transformed, "filter_points");
}

static Value *build_input(const Rewrite *self)
{
    Ints loops = INTS(self->batch, self->spatial[0], self->spatial[1], self->channel);
    Value *image = build_arranged(self, self->conv.image, loops);
    image = build_resized(self->at, image, covered_sizes(self, self->channel, true));
    return named(
        build_transform(self, LINALG_WINOGRAD_INPUT, image, transformed_sizes(self, self->channel)),
        "image_points");
}

/* One matrix product per point, with a row for each tile of each image. */
static Value *build_products(const Rewrite *self, Value *image, Value *filter, Op **product)
{
    Builder *at = self->at;
    DimGroups rows = LIST(DimGroups, Ints, INTS(0, 1), INTS(2, 3, 4), INTS(5));
    Value *lhs = build_collapse_shape(at, image, rows);
    Value *rhs =
        build_collapse_shape(at, filter, LIST(DimGroups, Ints, INTS(0, 1), INTS(2), INTS(3)));
    Value *zero = build_zero(at, self->element);
    Exprs sizes = EXPRS(extent_of(lhs, 0), extent_of(lhs, 1), extent(self, self->filter));
    Value *zeros = build_fill(at, zero, build_empty(at, sizes, self->element));
    *product = build_named(at, "linalg.batch_matmul", VALUES(lhs, rhs), zeros, NULL);
    set_tag(*product, tag_of(self->conv.s.op));
    return build_expand_shape(at, named(result(*product, 0), "products"), rows,
                              transformed_sizes(self, self->filter));
}

static Value *build_output(const Rewrite *self, Value *products, Op **transform)
{
    Builder *at = self->at;
    Value *init = operand(self->conv.s.op, self->conv.output);
    Ints loops = INTS(self->batch, self->spatial[0], self->spatial[1], self->filter);
    Exprs covered = covered_sizes(self, self->filter, false);
    Value *start = init->type->element == self->element ? build_fill_like(at, init, covered) : NULL;
    if (!start)
        start = build_resized(at, build_arranged(self, self->conv.output, loops), covered);
    Value *output = build_winograd(at, LINALG_WINOGRAD_OUTPUT, self->variant, products, start);
    *transform = output->op;

    Slice wanted = slice_copy(whole_slice(output));
    for (int dim = 0; dim < PLAIN_RANK; dim++)
        wanted.sizes.at[dim] = extent(self, loops.at[dim]);
    Arrangement a = arrangement_of(self, self->conv.output, loops);
    output = build_reduced_slice(at, output, wanted, a.kept);
    output = build_rearranged(at, output, ints_inverse(a.order), init->type->element);
    return build_shaped_cast(at, output, init->type);
}

static void allow_other_rounding(Op *op)
{
    Op *module = op;
    while (op_parent(module))
        module = op_parent(module);
    set_module_fp(module, FP_FAST);
    note(op->location, "Winograd rounds differently, so the module now has ir.fp = \"fast\"");
}

bool convert_to_winograd(Op *op, int64_t m, int64_t r, WinogradOps *made, Diagnostic *why)
{
    Rewrite self = {.variant = winograd_variant(m, r)};
    if (!self.variant)
        return refuse(why, op, NO_SUCH_WINOGRAD);
    if (!describe(&self, op, m, r, why))
        return false;
    allow_other_rounding(op);
    build_size_checks(op);
    self.at = builder_before(op);
    Value *filter = build_filter(&self);
    Value *image = build_input(&self);
    made->filter = defined_by(filter, LINALG_WINOGRAD_FILTER);
    made->input = image->op;
    Value *products = build_products(&self, image, filter, &made->product);
    made->result = build_output(&self, products, &made->output);
    replace_op(op, VALUES(made->result));
    return true;
}
