/*
 *   out[n, h, w, f] += image[n, h + i, w + j, c] * filter[i, j, c, f]
 *
 *   =>   columns[n, h, w, i, j, c] = image[n, h + i, w + j, c]
 *        out[n, hw, f] += columns[n, hw, ijc] * filter[ijc, f]
 *
 * Only reshapes merge the loops, so every map stays linear. The reduced loops merge in their own
 * order, so each sum is taken as before.
 */
#include "transform/common/legality.h"
#include "transform/common/size_checks.h"
#include "transform/rewrite/conv/parts.h"

typedef struct {
    Convolution conv;
    Ints merged; /* per loop of the convolution: the loop of the product that it is part of */
    int num_loops;
    Ints reduced;
} Merging;

/* Spatial loops merge where they are neighbours in the output. The reduction comes last. */
static void merge_loops(Merging *self)
{
    const Convolution *conv = &self->conv;
    Ints output = map_dims(conv->s.maps.at[conv->output]);
    self->merged = ZEROED(Ints, conv->s.num_loops);
    for (int dim = 0; dim < output.count; dim++) {
        self->num_loops += !dim || !has_loop(conv->spatial, output.at[dim]) ||
                           !has_loop(conv->spatial, output.at[dim - 1]);
        self->merged.at[output.at[dim]] = self->num_loops - 1;
    }
    for (int loop = 0; loop < conv->s.num_loops; loop++)
        if (is_reduction(&conv->s, loop)) {
            PUSH(self->reduced, loop);
            self->merged.at[loop] = self->num_loops;
        }
    self->num_loops++;
}

/* `loops`, with all the reduced ones in place of the first of them. */
static Ints with_reduction_whole(const Merging *self, Ints loops)
{
    Ints whole = {0};
    for (int i = 0; i < loops.count; i++) {
        if (!is_reduction(&self->conv.s, (int)loops.at[i]))
            PUSH(whole, loops.at[i]);
        else if (ints_find(whole, loops.at[i]) < 0)
            PUSH_ALL(whole, self->reduced);
    }
    return whole;
}

/* As in the output, whose innermost loop stays innermost if the image has it. */
static Ints column_loops(const Merging *self)
{
    const Convolution *conv = &self->conv;
    Ints output = map_dims(conv->s.maps.at[conv->output]), loops = {0};
    for (int dim = 0; dim < output.count; dim++) {
        if (self->merged.at[output.at[dim]] == self->merged.at[LAST(output)])
            PUSH(loops, self->reduced.at[0]);
        if (!has_loop(conv->filters, output.at[dim]))
            PUSH(loops, output.at[dim]);
    }
    return with_reduction_whole(self, loops);
}

/* For a tensor with a dim for each of `loops`: those that merge, and its map afterwards. */
static DimGroups group_dims(const Merging *self, Ints loops, AffineMap **map)
{
    DimGroups groups = {0};
    Ints merged = {0};
    for (int dim = 0; dim < loops.count; dim++) {
        if (!dim || LAST(merged) != self->merged.at[loops.at[dim]]) {
            PUSH(groups, (Ints){0});
            PUSH(merged, self->merged.at[loops.at[dim]]);
        }
        PUSH(LAST(groups), dim);
    }
    *map = projection_map(self->num_loops, merged);
    return groups;
}

static Op *build_columns(Builder *at, const Convolution *conv, Ints loops)
{
    Value *image = operand(conv->s.op, conv->image);
    Exprs points = constant_exprs(ints_filled(conv->s.num_loops, 0));
    for (int dim = 0; dim < loops.count; dim++)
        points.at[loops.at[dim]] = expr_dim(dim);
    AffineMap *map = affine_map(loops.count, 0, map_apply(conv->s.maps.at[conv->image], points));
    Exprs sizes = map_apply(projection_map(points.count, loops), loop_extents(&conv->s));
    return named(build_gathered(at, image, map, sizes, image->type->element), "windows")->op;
}

static Value *build_filter_matrix(Builder *at, const Merging *self, AffineMap **map)
{
    const Convolution *conv = &self->conv;
    Value *filter = operand(conv->s.op, conv->filter);
    Ints old = map_dims(conv->s.maps.at[conv->filter]), loops = with_reduction_whole(self, old);
    Ints order = ZEROED(Ints, loops.count);
    for (int dim = 0; dim < loops.count; dim++)
        order.at[dim] = ints_find(old, loops.at[dim]);
    filter = build_rearranged(at, filter, order, filter->type->element);
    return build_collapse_shape(at, filter, group_dims(self, loops, map));
}

static bool can_merge_loops(const Convolution *conv, Diagnostic *why)
{
    const Structured *s = &conv->s;
    for (int i = 0; i < s->num_inputs; i++)
        if (i != conv->image && i != conv->filter &&
            (loops_of_operand(s, i) & (conv->spatial | s->reductions)))
            return refuse(why, s->op, "operand %d varies along a loop that would be merged", i);
    return ignores_loop_indices(s, why) && has_independent_points(s, why);
}

bool convert_to_im2col(Op *op, Columns *made, Diagnostic *why)
{
    Merging self = {0};
    const Convolution *conv = &self.conv;
    if (!match_tensor_convolution(op, &self.conv, why) || !can_merge_loops(conv, why))
        return false;
    merge_loops(&self);
    build_size_checks(op);
    Builder *at = builder_before(op);
    Values operands = op_operands(op);
    AffineMaps maps = ZEROED(AffineMaps, operands.count);
    for (int i = 0; i < operands.count; i++)
        maps.at[i] = map_compose(conv->s.maps.at[i], projection_map(self.num_loops, self.merged));
    operands.at[conv->filter] = build_filter_matrix(at, &self, &maps.at[conv->filter]);

    Ints loops = column_loops(&self);
    made->gather = build_columns(at, conv, loops);
    DimGroups groups = group_dims(&self, loops, &maps.at[conv->image]);
    operands.at[conv->image] = build_collapse_shape(at, result(made->gather, 0), groups);
    named(operands.at[conv->image], "columns");

    Value *init = LAST(operands);
    groups = group_dims(&self, map_dims(LAST(conv->s.maps)), &LAST(maps));
    LAST(operands) = build_collapse_shape(at, init, groups);
    Value *fill = build_fill_like(at, init, extents_of(LAST(operands)));
    if (fill && has_static_shape(init->type))
        LAST(operands) = fill;
    made->product = build_with_body(at, &conv->s, operands, maps, loop_bit(self.num_loops - 1));
    Value *output = build_expand_shape(at, result(made->product, 0), groups, extents_of(init));
    made->result = build_shaped_cast(at, output, init->type);
    replace_op(op, VALUES(made->result));
    return true;
}
