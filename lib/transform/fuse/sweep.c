/* How a box moves from one trip of a loop to the next. */
#include "analysis/bounds.h"
#include "transform/fuse/partition.h"

/* One dim of a box, along one index of a loop. */
typedef struct {
    Expr *index;
    IndexRange range;
    Expr *start;  /* the offset, before any clamping */
    Expr *limit;  /* what the offset is clamped to, for a worker that has no tile; or NULL */
    Expr *stride; /* of `start`, per trip; NULL if that is not linear in the index */
} Motion;

static Motion motion_of(Expr *offset, Value *index, IndexRange range)
{
    Motion motion = {.index = expr_value(index), .range = range, .start = offset};
    if (offset->kind == EXPR_MIN) {
        bool is_left = expr_contains(offset->lhs, motion.index);
        motion.start = is_left ? offset->lhs : offset->rhs;
        motion.limit = is_left ? offset->rhs : offset->lhs;
    }
    Expr *base = expr_replace(motion.start, motion.index, expr_constant(0));
    Expr *factor = expr_sub(expr_replace(motion.start, motion.index, expr_constant(1)), base);
    if (!expr_is(factor, 0) && motion.start == expr_add(base, expr_mul(motion.index, factor)))
        motion.stride = expr_mul(factor, range.step);
    return motion;
}

static Expr *at_first_trip(const Motion *motion, Expr *expr)
{
    return expr_replace(expr, motion->index, motion->range.lower);
}

static Expr *trips_of(IndexRange range)
{
    return index_simplify(
        expr_binary(EXPR_CEILDIV, expr_sub(range.upper, range.lower), range.step));
}

/* `a` is `length / b`, rounded up, and perhaps raised to 1. */
static bool is_quotient(Expr *a, Expr *length, Expr *b)
{
    Expr *quotient = expr_binary(EXPR_CEILDIV, length, b);
    return index_simplify(a) == index_simplify(quotient) ||
           index_simplify(a) == index_simplify(expr_max(quotient, expr_constant(1)));
}

/* For tiles of `min(stride, room)`, where the room shrinks as they move: the length they cover. */
static Expr *ragged_length(const Motion *motion, Expr *room)
{
    Expr *end = expr_add(room, motion->start), *trips = trips_of(motion->range);
    if (expr_contains(end, motion->index) || (motion->limit && motion->limit != end))
        return NULL;
    Expr *length = at_first_trip(motion, room);
    if (is_quotient(trips, length, motion->stride) || is_quotient(motion->stride, length, trips))
        return length;
    return index_simplify(expr_min(expr_mul(trips, motion->stride), length));
}

/* What the trips cover together, or NULL if they overlap or leave gaps. */
static Expr *swept_length(const Motion *motion, Expr *size)
{
    IndexRange range = motion->range;
    if (!motion->limit && motion->stride == range.step &&
        index_simplify(size) ==
            index_simplify(expr_min(range.step, expr_sub(range.upper, motion->index))))
        return expr_sub(range.upper, range.lower);
    if (size->kind == EXPR_MAX && (expr_is(size->lhs, 0) || expr_is(size->rhs, 0)))
        size = expr_is(size->lhs, 0) ? size->rhs : size->lhs;
    if (size == motion->stride)
        return motion->limit ? NULL : expr_mul(trips_of(range), size);
    if (size->kind == EXPR_MIN && (size->lhs == motion->stride || size->rhs == motion->stride))
        return ragged_length(motion, size->lhs == motion->stride ? size->rhs : size->lhs);
    return is_at_most(size, motion->stride) ? ragged_length(motion, size) : NULL;
}

static bool sweep_index(Slice *box, Value *index, IndexRange range, const Op *loop, Exprs extents)
{
    int dim = 0;
    while (dim < extents.count && !expr_contains(box->offsets.at[dim], expr_value(index)))
        dim++;
    if (dim == extents.count)
        return expr_is(trips_of(range), 1);
    Motion motion = motion_of(box->offsets.at[dim], index, range);
    Expr *length = motion.stride && is_invariant_in(motion.stride, loop)
                       ? swept_length(&motion, box->sizes.at[dim])
                       : NULL;
    if (!length)
        return false;
    Expr *offset = box->offsets.at[dim] = at_first_trip(&motion, motion.start);
    box->sizes.at[dim] = length;
    /* A loop that ran backwards would let its neighbours overlap, which at an edge they cannot. */
    return expr_is(offset, 0) || expr_add(offset, length) == extents.at[dim] ||
           is_at_most(range.lower, range.upper);
}

bool sweep_box(Slice *box, const Op *loop, Exprs extents)
{
    Slice swept = slice_copy(*box);
    Values arguments = op_body(loop)->arguments;
    IndexRange range;
    int count = 0;
    for (; count < arguments.count && range_of_index(arguments.at[count], &range); count++)
        if (!sweep_index(&swept, arguments.at[count], range, loop, extents))
            return false;
    for (int dim = 0; dim < extents.count; dim++)
        if (!is_invariant_in(swept.offsets.at[dim], loop) ||
            !is_invariant_in(swept.sizes.at[dim], loop))
            return false;
    if (count)
        *box = swept;
    return count > 0;
}

static bool moves_on_along(Slice box, Value *index, IndexRange range)
{
    for (int dim = 0; dim < box.sizes.count; dim++) {
        Motion motion = motion_of(box.offsets.at[dim], index, range);
        if (motion.stride && is_at_most(box.sizes.at[dim], motion.stride))
            return true;
    }
    return expr_is(trips_of(range), 1);
}

bool moves_on(Slice box, const Op *loop)
{
    Values arguments = op_body(loop)->arguments;
    IndexRange range;
    int count = 0;
    for (; count < arguments.count && range_of_index(arguments.at[count], &range); count++)
        if (!moves_on_along(box, arguments.at[count], range))
            return false;
    return count > 0;
}
