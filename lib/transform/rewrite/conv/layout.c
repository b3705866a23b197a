/* The same convolution with a dim fewer, or on a transposed filter. */
#include "analysis/effects.h"
#include "transform/common/size_checks.h"
#include "transform/rewrite/conv/parts.h"
#include "transform/rewrite/rewrite.h"

static const Slide *find_unit_slide(const Convolution *conv)
{
    Exprs extents = loop_extents(&conv->s);
    for (int i = 0; i < conv->slides.count; i++) {
        const Slide *slide = &conv->slides.at[i];
        if (expr_is(extents.at[slide->spatial], 1) && expr_is(extents.at[slide->window], 1))
            return slide;
    }
    return NULL;
}

/* An operand without the dims that only `dropped` loops move along. */
typedef struct {
    Slice slice;
    Ints kept;
    AffineMap *map;
} Thinned;

static Thinned thin_operand(const Structured *s, int index, LoopSet dropped)
{
    Exprs points = {0}, results = {0};
    int count = 0;
    for (int loop = 0; loop < s->num_loops; loop++)
        PUSH(points, has_loop(dropped, loop) ? expr_constant(0) : expr_dim(count++));
    AffineMap *map = s->maps.at[index];
    Thinned thin = {.slice = slice_copy(whole_slice(operand(s->op, index)))};
    for (int dim = 0; dim < map->count; dim++) {
        Expr *position = expr_substitute(map->results[dim], points, (Exprs){0});
        if (expr_is(position, 0) && (loops_in(map->results[dim]) & dropped)) {
            thin.slice.sizes.at[dim] = expr_constant(1);
            continue;
        }
        PUSH(thin.kept, dim);
        PUSH(results, position);
    }
    thin.map = affine_map(count, 0, results);
    return thin;
}

static LoopSet remaining_reductions(const Structured *s, LoopSet dropped)
{
    LoopSet reductions = 0;
    for (int loop = s->num_loops - 1; loop >= 0; loop--)
        if (!has_loop(dropped, loop))
            reductions = reductions << 1 | is_reduction(s, loop);
    return reductions;
}

bool decompose_convolution(const Context *context, Op *op, Op **made, Diagnostic *why)
{
    Convolution conv;
    if (!match_convolution(op, &conv, why) || !ignores_loop_indices(&conv.s, why))
        return false;
    if (conv.slides.count == 1)
        return refuse(why, op, "it is 1-D already");
    const Slide *slide = find_unit_slide(&conv);
    if (!slide)
        return refuse(why, op,
                      "in no direction do the window and the output both have size 1; "
                      "tile those two loops by 1 first");
    if (ints_find(static_values(loop_extents(&conv.s)), 0) >= 0)
        return refuse(why, op, "it has no iterations");
    build_size_checks(op);
    Builder *at = builder_before(op);
    LoopSet dropped = loop_bit(slide->spatial) | loop_bit(slide->window);
    Values operands = op_operands(op);
    AffineMaps maps = {0};
    Thinned thin = {0};
    for (int i = 0; i < operands.count; i++) {
        thin = thin_operand(&conv.s, i, dropped);
        if (thin.kept.count < thin.slice.sizes.count)
            operands.at[i] = build_reduced_slice(at, operands.at[i], thin.slice, thin.kept);
        PUSH(maps, thin.map);
    }
    *made = build_with_body(at, &conv.s, operands, maps, remaining_reductions(&conv.s, dropped));
    *made = named_if(context, op->kind != LINALG_GENERIC, *made);
    Values results = op_results(*made);
    if (results.count)
        results.at[0] = build_insert_slice(at, results.at[0], operand(op, conv.output), thin.slice);
    replace_op(op, results);
    return true;
}

static Value *build_transposed_buffer(Op *op, Value *filter, Ints order)
{
    Builder *at = builder_before(op);
    Values dynamic = {0};
    Exprs sizes = map_apply(projection_map(order.count, order), extents_of(filter));
    Type *type = memref_type(build_mixed(at, sizes, &dynamic), filter->type->element);
    Value *buffer = build_value(at, MEMREF_ALLOC, dynamic, type, ATTRS(SEGMENTS(dynamic.count, 0)));
    build_transpose(at, filter, buffer, order);
    build(builder_after(op), MEMREF_DEALLOC, VALUES(buffer), NO_TYPES, NULL);
    return buffer;
}

bool transpose_convolution(const Context *context, Op *op, Op **made, Diagnostic *why)
{
    Convolution conv;
    if (!match_convolution(op, &conv, why))
        return false;
    Ints loops = map_dims(conv.s.maps.at[conv.filter]), order = {0};
    for (int is_filter = 0; is_filter < 2; is_filter++)
        for (int dim = 0; dim < loops.count; dim++)
            if (has_loop(conv.filters, loops.at[dim]) == is_filter)
                PUSH(order, dim);
    if (ints_equal(order, ints_iota(order.count)))
        return refuse(why, op, "its filter has no output channels ahead of its other dims");
    Value *filter = operand(op, conv.filter);
    if (is_memref(filter->type) && may_write_to(op, filter))
        return refuse(why, op, "it may write to its own filter");
    bool was_named = op->kind != LINALG_GENERIC;
    Value *copy = is_memref(filter->type)
                      ? build_transposed_buffer(op, filter, order)
                      : build_rearranged(builder_before(op), filter, order, filter->type->element);
    op = generalize(op);
    set_operand(op, conv.filter, name_after(copy, filter, "_transposed", "transposed"));
    AffineMap *map = projection_map(conv.s.num_loops, ints_permuted(loops, order));
    *made = named_if(context, was_named, with_map(op, conv.filter, map));
    return true;
}
