/*
 * The same op with fewer loops, on operands of lower rank.
 *
 *   add : 4x6    =>   collapse_shape, add : 24, expand_shape         (flattened)
 *   add : 1x6    =>   collapse_shape, add : 6, expand_shape          (without unit dims)
 *   sum : 9x7x7  =>   collapse_shape, sum : 9x49                     (merged)
 */
#include "dialect/memref/layout.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/reshapes.h"
#include "transform/common/size_checks.h"
#include "transform/pack/pack.h"
#include "transform/rewrite/merge_loops.h"
#include "transform/rewrite/remake.h"
#include "transform/rewrite/rewrite.h"

/* How an operand loses dims. */
typedef struct {
    bool is_sliced;
    Slice part; /* if sliced; otherwise each dropped dim joins a neighbour */
    Ints kept;
    AffineMap *map;
} Lowering;
typedef VEC(Lowering) Lowerings;

static DimGroups groups_round(Ints kept, int rank)
{
    DimGroups groups = ZEROED(DimGroups, kept.count);
    for (int dim = 0, group = 0; kept.count && dim < rank; dim++) {
        group += group + 1 < kept.count && dim > kept.at[group];
        PUSH(groups.at[group], dim);
    }
    return groups;
}

static Value *build_lowered(Builder *at, Value *whole, const Lowering *how)
{
    if (how->is_sliced)
        return build_reduced_slice(at, whole, how->part, how->kept);
    if (how->kept.count == how->part.sizes.count)
        return whole;
    DimGroups groups = groups_round(how->kept, whole->type->rank);
    Value *filler = fill_value_of(whole);
    if (!filler && !defined_by(whole, TENSOR_EMPTY))
        return build_collapse_shape(at, whole, groups);
    Exprs sizes = constant_exprs(ints_filled(groups.count, 1));
    for (int i = 0; i < groups.count; i++)
        for (int j = 0; j < groups.at[i].count; j++)
            sizes.at[i] = expr_mul(sizes.at[i], how->part.sizes.at[groups.at[i].at[j]]);
    Value *empty = build_empty(at, sizes, whole->type->element);
    return filler ? build_fill(at, filler, empty) : empty;
}

static Value *build_restored(Builder *at, Value *lowered, Value *init, const Lowering *how)
{
    if (how->is_sliced)
        return build_insert_slice(at, lowered, init, how->part);
    DimGroups groups = groups_round(how->kept, init->type->rank);
    Value *expanded = build_expand_shape(at, lowered, groups, how->part.sizes);
    return build_shaped_cast(at, expanded, init->type);
}

/* Operands that are the same stay so, which lets an op still work in place. */
static Values build_all_lowered(const Structured *s, Lowerings how)
{
    Values operands = ZEROED(Values, how.count);
    for (int i = 0; i < how.count; i++) {
        for (int j = 0; j < i && !operands.at[i]; j++)
            if (operand(s->op, j) == operand(s->op, i) && s->maps.at[j] == s->maps.at[i])
                operands.at[i] = operands.at[j];
        if (!operands.at[i])
            operands.at[i] = build_lowered(builder_before(s->op), operand(s->op, i), &how.at[i]);
    }
    return operands;
}

static Op *replace_by_lowered(const Structured *s, Lowerings how, LoopSet reductions, Exprs point)
{
    build_size_checks(s->op);
    AffineMaps maps = {0};
    for (int i = 0; i < how.count; i++)
        PUSH(maps, how.at[i].map);
    Op *op = build_remade_at(s, build_all_lowered(s, how), maps, reductions, point);
    Values results = op_results(op);
    for (int i = 0; i < results.count; i++) {
        results.at[i]->name = NULL;
        results.at[i] = build_restored(builder_before(s->op), results.at[i], structured_init(s, i),
                                       &how.at[s->num_inputs + i]);
    }
    replace_op(s->op, results);
    return op;
}

static Slice all_of(const Structured *s, int index)
{
    return s->maps.at[index]->count ? slice_copy(whole_slice(operand(s->op, index))) : (Slice){0};
}

static bool has_plain_layouts(Op *op, Diagnostic *why)
{
    for (int i = 0; i < op->num_operands; i++) {
        Type *type = operand(op, i)->type;
        if (type->layout && !(is_memref(type) && find_layout(type, &(Layout){0})))
            return refuse(why, op, "operand %d has an encoding, or a layout without strides", i);
    }
    return true;
}

static bool is_contiguous(Type *type)
{
    Layout layout;
    if (!is_memref(type) || has_identity_layout(type) || !find_layout(type, &layout))
        return true;
    int64_t next = DYNAMIC;
    for (int dim = type->rank - 1, seen = 0; dim >= 0; dim--) {
        if (type->shape[dim] == 1)
            continue;
        if (seen++ && (next == DYNAMIC || layout.strides.at[dim] != next))
            return false;
        next = size_mul(layout.strides.at[dim], type->shape[dim]);
    }
    return true;
}

static bool can_flatten(const Structured *s, Diagnostic *why)
{
    if (!is_elementwise(s))
        return refuse(why, s->op, "it is not elementwise");
    AffineMap *order = LAST(s->maps);
    for (int i = 0; i < s->maps.count; i++) {
        if (s->maps.at[i]->count && s->maps.at[i] != order)
            return refuse(why, s->op, "operand %d does not have the dims of the output, in order",
                          i);
        if (!is_contiguous(operand(s->op, i)->type))
            return refuse(why, s->op, "the strides of operand %d do not show it to be contiguous",
                          i);
    }
    return has_plain_layouts(s->op, why) &&
           (map_is_identity(order) || has_independent_points(s, why));
}

/* Each loop as a digit of the one that replaces them all. */
static Exprs unflattened_point(const Structured *s)
{
    Exprs point = ZEROED(Exprs, s->num_loops), extents = loop_extents(s);
    Ints loops = map_dims(LAST(s->maps));
    Expr *rest = expr_dim(0);
    for (int dim = loops.count - 1; dim > 0; dim--) {
        Expr *base = expr_max(extents.at[loops.at[dim]], expr_constant(1));
        point.at[loops.at[dim]] = expr_binary(EXPR_MOD, rest, base);
        rest = expr_binary(EXPR_FLOORDIV, rest, base);
    }
    point.at[loops.at[0]] = rest;
    return point;
}

bool flatten_elementwise(Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    *made = op;
    if (s.num_loops <= 1 && is_elementwise(&s))
        return true;
    if (!can_flatten(&s, why))
        return false;
    Lowerings how = {0};
    for (int i = 0; i < s.maps.count; i++) {
        Ints kept = ints_iota(s.maps.at[i]->count > 0);
        PUSH(how, (Lowering){false, all_of(&s, i), kept, projection_map(1, kept)});
    }
    *made = replace_by_lowered(&s, how, 0, unflattened_point(&s));
    return true;
}

static Lowering without_unit_dims(const Structured *s, int index, Exprs point, int num_loops)
{
    Lowering how = {.part = all_of(s, index)};
    Exprs positions = {0}, extents = loop_extents(s);
    for (int dim = 0; dim < how.part.sizes.count; dim++) {
        Expr *old = s->maps.at[index]->results[dim];
        Expr *position = expr_substitute(old, point, (Exprs){0});
        if (expr_is(position, 0) && operand(s->op, index)->type->shape[dim] == 1)
            continue;
        PUSH(how.kept, dim);
        PUSH(positions, position);
        /* Where i + k becomes i, the dim must have just the size of that loop. */
        for (int loop = 0; old->kind != EXPR_DIM && loop < s->num_loops; loop++)
            if (position->kind == EXPR_DIM && point.at[loop] == position) {
                how.is_sliced |= how.part.sizes.at[dim] != extents.at[loop];
                how.part.sizes.at[dim] = extents.at[loop];
            }
    }
    how.map = affine_map(num_loops, 0, positions);
    return how;
}

static bool fits_inside(Slice part, Type *whole)
{
    for (int dim = 0; dim < part.sizes.count; dim++)
        if (expr_is_constant(part.sizes.at[dim]) && whole->shape[dim] != DYNAMIC &&
            part.sizes.at[dim]->number > whole->shape[dim])
            return false;
    return true;
}

bool drop_unit_dims(Op *op, bool via_slices, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s), point = ZEROED(Exprs, s.num_loops);
    LoopSet reductions = 0;
    int count = 0;
    for (int loop = 0; loop < s.num_loops; loop++) {
        bool is_unit = expr_is(extents.at[loop], 1);
        reductions |= !is_unit && is_reduction(&s, loop) ? loop_bit(count) : 0;
        point.at[loop] = is_unit ? expr_constant(0) : expr_dim(count++);
    }
    Lowerings how = {0};
    bool changes = false;
    for (int i = 0; i < s.maps.count; i++) {
        PUSH(how, without_unit_dims(&s, i, point, count));
        LAST(how).is_sliced |= via_slices && LAST(how).kept.count < s.maps.at[i]->count;
        changes |= LAST(how).map != s.maps.at[i];
        if (LAST(how).is_sliced && ints_find(shape_of(operand(op, i)->type), 0) >= 0)
            return refuse(why, op, "operand %d has no elements, and so no slice", i);
        if (!fits_inside(LAST(how).part, operand(op, i)->type))
            return refuse(why, op, "operand %d is too small for the loops that index it", i);
    }
    if (changes && !has_plain_layouts(op, why))
        return false;
    *made = changes ? replace_by_lowered(&s, how, reductions, point) : op;
    return true;
}

/* A window of one point moves nothing: `i + k` is then `i`. */
static AffineMap *without_unit_windows(const Structured *s, int index, Exprs extents)
{
    Exprs point = ZEROED(Exprs, s->num_loops),
          positions = exprs_copy(map_results(s->maps.at[index]));
    for (int loop = 0; loop < s->num_loops; loop++)
        point.at[loop] = expr_is(extents.at[loop], 1) ? expr_constant(0) : expr_dim(loop);
    for (int dim = 0; dim < positions.count; dim++) {
        Expr *position = expr_substitute(positions.at[dim], point, (Exprs){0});
        if (position->kind == EXPR_DIM &&
            extent_of(operand(s->op, index), dim) == extents.at[position->number])
            positions.at[dim] = position;
    }
    return affine_map(s->num_loops, 0, positions);
}

Adjacency adjacency_of(const Structured *s, int index, int outer, int inner)
{
    AffineMap *map = without_unit_windows(s, index, loop_extents(s));
    int outer_uses = plain_uses(map, outer), inner_uses = plain_uses(map, inner);
    if (!outer_uses && !inner_uses)
        return ABSENT;
    Type *type = operand(s->op, index)->type;
    if (outer_uses != 1 || inner_uses != 1 || !is_tensor(type) || type->layout)
        return UNMERGEABLE;
    if (map_find_dim(map, inner) == map_find_dim(map, outer) + 1)
        return ADJACENT;
    return map == s->maps.at[index] ? APART : UNMERGEABLE;
}

Op *merge_loops(Op *op, int outer, int inner)
{
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s), point = ZEROED(Exprs, s.num_loops);
    LoopSet reductions = 0;
    for (int loop = 0; loop < s.num_loops; loop++) {
        point.at[loop] = expr_dim(loop - (loop > outer));
        if (loop != outer && is_reduction(&s, loop))
            reductions |= loop_bit(point.at[loop]->number);
    }
    Lowerings how = {0};
    for (int i = 0; i < s.maps.count; i++) {
        AffineMap *map = without_unit_windows(&s, i, extents);
        Lowering lowering = {.part = all_of(&s, i)};
        Exprs positions = {0};
        for (int dim = 0; dim < map->count; dim++) {
            if (map->results[dim] == expr_dim(outer))
                continue;
            PUSH(lowering.kept, dim);
            PUSH(positions, expr_substitute(map->results[dim], point, (Exprs){0}));
        }
        lowering.map = affine_map(s.num_loops - 1, 0, positions);
        PUSH(how, lowering);
    }
    point.at[outer] = expr_binary(EXPR_FLOORDIV, point.at[inner], extents.at[inner]);
    point.at[inner] = expr_binary(EXPR_MOD, point.at[inner], extents.at[inner]);
    return replace_by_lowered(&s, how, reductions, point);
}
