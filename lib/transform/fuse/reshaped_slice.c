/*
 * A run of a collapsed dim is a box of the dims that it stands for only if it starts and ends
 * where they do. Any other run is put together from its part of each row:
 *
 *   collapse(%t : 5x4)[3 to 9]   =>   %t[0, 3 to 4], %t[1, 0 to 4], %t[2, 0 to 1]
 */
#include "transform/fuse/reshaped_slice.h"

#include "analysis/bounds.h"
#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"

static Expr *quotient(ExprKind kind, Expr *a, int64_t divisor)
{
    return index_simplify(expr_binary(kind, a, expr_constant(divisor)));
}

static bool is_whole(Slice slice, Value *tensor, int64_t dim)
{
    return expr_is(slice.offsets.at[dim], 0) && slice.sizes.at[dim] == extent_of(tensor, (int)dim);
}

/* Per dim of a group, how far apart its elements are once collapsed. False unless static. */
static bool find_strides(Type *expanded, Ints group, Ints *strides)
{
    *strides = dense_strides(ints_permuted(shape_of(expanded), group));
    return strides->at[0] > 0;
}

/* The box must be one run: a single index in its outer dims, and all of its inner ones. */
static bool collapse_box(Value *expanded, Ints group, Slice box, Expr **offset, Expr **size)
{
    int partial = group.count - 1;
    while (partial >= 0 && is_whole(box, expanded, group.at[partial]))
        partial--;
    Ints strides;
    if (partial < 0 || !find_strides(expanded->type, group, &strides))
        return partial < 0;
    *size = expr_times(box.sizes.at[group.at[partial]], strides.at[partial]);
    for (int i = 0; i <= partial; i++) {
        if (i < partial && !expr_is(box.sizes.at[group.at[i]], 1))
            return false;
        *offset = expr_add(*offset, expr_times(box.offsets.at[group.at[i]], strides.at[i]));
    }
    return true;
}

/* Sets the dims of `box` up to `last` to the one element that is `position` once collapsed. */
static void place_box(Type *expanded, Ints group, Ints strides, int last, Expr *position, Slice box)
{
    for (int i = 0; i <= last; i++) {
        Expr *index = quotient(EXPR_FLOORDIV, position, strides.at[i]);
        box.offsets.at[group.at[i]] =
            i ? quotient(EXPR_MOD, index, expanded->shape[group.at[i]]) : index;
        box.sizes.at[group.at[i]] = expr_constant(1);
    }
}

static bool expand_run(Type *expanded, Ints group, Ints strides, Expr *offset, Expr *size,
                       Slice box)
{
    bool is_aligned =
        expr_is_constant(size) && size->number > 0 && is_multiple_of(offset, size->number);
    for (int i = 0; i < group.count; i++) {
        bool stays_in_row =
            !i || ints_product((Ints){ints_permuted(shape_of(expanded), group).at, i, 0}) == 1 ||
            (is_aligned && strides.at[i - 1] % size->number == 0);
        if (!stays_in_row || !is_multiple_of(offset, strides.at[i]) ||
            !is_multiple_of(size, strides.at[i]))
            continue;
        place_box(expanded, group, strides, i, offset, box);
        box.sizes.at[group.at[i]] = quotient(EXPR_FLOORDIV, size, strides.at[i]);
        return true;
    }
    return false;
}

typedef struct {
    const Op *reshape;
    DimGroups groups;
    Slice source;
    Ints ragged; /* the groups whose run is no box; `source` has their first element */
    SliceBuilder *build_part;
    void *context;
} Mapping;

static bool map_group(Mapping *self, Slice slice, int index)
{
    Value *source = operand(self->reshape, 0), *reshaped = result(self->reshape, 0);
    Ints group = self->groups.at[index], strides;
    if (self->reshape->kind == TENSOR_EXPAND_SHAPE)
        return collapse_box(reshaped, group, slice, &self->source.offsets.at[index],
                            &self->source.sizes.at[index]);
    if (is_whole(slice, reshaped, index))
        return true;
    if (!find_strides(source->type, group, &strides))
        return false;
    Expr *offset = slice.offsets.at[index];
    if (!expand_run(source->type, group, strides, offset, slice.sizes.at[index], self->source)) {
        place_box(source->type, group, strides, group.count - 1, offset, self->source);
        PUSH(self->ragged, index);
    }
    return true;
}

static bool map_slice(Mapping *self, const Op *reshape, Slice slice)
{
    *self = (Mapping){.reshape = reshape,
                      .groups = reassociation_of(reshape),
                      .source = slice_copy(whole_slice(operand(reshape, 0)))};
    for (int i = 0; i < self->groups.count; i++)
        if (!map_group(self, slice, i))
            return false;
    return self->groups.count && has_unit_strides(slice);
}

bool find_source_slice(const Op *reshape, Slice slice, Slice *cover, bool *is_exact)
{
    Mapping mapping;
    bool is_found = map_slice(&mapping, reshape, slice);
    *cover = mapping.source;
    *is_exact = !mapping.ragged.count;
    return is_found;
}

static Value *build_part_of(Builder *at, const Mapping *self, Slice slice, int depth);

/* A row is a run of the group's innermost dim. */
static Value *build_rows(Builder *at, const Mapping *self, Slice slice, int depth)
{
    Type *expanded = operand(self->reshape, 0)->type;
    int dim = (int)self->ragged.at[depth];
    Ints group = self->groups.at[dim], strides;
    find_strides(expanded, group, &strides);
    int64_t width = expanded->shape[LAST(group)];
    Expr *start = slice.offsets.at[dim], *end = expr_add(start, slice.sizes.at[dim]);
    Values bounds = build_indices(at, EXPRS(quotient(EXPR_FLOORDIV, start, width),
                                            quotient(EXPR_CEILDIV, end, width), expr_constant(1)));
    Value *empty = build_empty(at, slice.sizes, expanded->element);
    Op *loop = build_for(at, bounds.at[0], bounds.at[1], bounds.at[2], VALUES(empty));
    Builder *inside = builder_at_end(op_body(loop), at->location);
    inside->before = build_yield(inside, for_carried_values(loop));

    Expr *row = expr_times(expr_value(named(for_index(loop), "row")), width);
    Expr *from = is_multiple_of(start, width) ? row : expr_max(row, start);
    Expr *to =
        is_multiple_of(end, width) ? expr_plus(row, width) : expr_min(expr_plus(row, width), end);
    place_box(expanded, group, strides, group.count - 2, row, self->source);
    self->source.offsets.at[LAST(group)] = expr_sub(from, row);
    self->source.sizes.at[LAST(group)] = expr_sub(to, from);
    Slice part = slice_copy(slice), place = slice_copy(whole_slice(empty));
    place.offsets.at[dim] = expr_sub(from, start);
    place.sizes.at[dim] = part.sizes.at[dim] = expr_sub(to, from);
    Value *value = build_part_of(inside, self, part, depth + 1);
    /* Unlike the copy that the insertion alone would be, this one is vectorized. */
    if (depth + 1 == self->ragged.count)
        value = build_copy(inside, value, build_slice(inside, for_carried(loop, 0), place));
    set_operand(op_body(loop)->last, 0,
                build_insert_slice(inside, value, for_carried(loop, 0), place));
    return result(loop, 0);
}

/* The first `depth` ragged groups have their row in `self->source`. */
static Value *build_part_of(Builder *at, const Mapping *self, Slice slice, int depth)
{
    if (depth < self->ragged.count)
        return build_rows(at, self, slice, depth);
    Value *part = self->build_part(at, self->source, self->context);
    return self->reshape->kind == TENSOR_EXPAND_SHAPE
               ? build_expand_shape(at, part, self->groups, slice.sizes)
               : build_collapse_shape(at, part, self->groups);
}

Value *build_reshaped_slice(Builder *at, const Op *reshape, Slice slice, SliceBuilder *build_part,
                            void *context)
{
    Mapping mapping;
    map_slice(&mapping, reshape, slice);
    mapping.build_part = build_part;
    mapping.context = context;
    return build_part_of(at, &mapping, slice, 0);
}
