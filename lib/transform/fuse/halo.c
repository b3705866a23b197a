/*
 * A stencil may read shifted slices of one tensor. Taken from one larger slice, they make their
 * producer compute each tile, with its halo, only once.
 *
 *   %x[i][8], %x[i + 1][8]   =>   %hull = %x[i][9]; %hull[0][8], %hull[1][8]
 */
#include "analysis/bounds.h"
#include "ir/rewriter.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/fuse/conditions.h"

enum { MAX_SHIFTS = 128 };

typedef struct {
    Op *op;
    Slice slice; /* of the whole tensor */
} Part;
typedef VEC(Part) Parts;

/* Those in other blocks than the tensor's, also through the slices that are taken beside it. */
static void find_parts(Value *tensor, const Block *home, Slice outer, Parts *parts)
{
    FOR_USES (use, tensor) {
        Op *op = use->user;
        if (op->kind != TENSOR_EXTRACT_SLICE || result(op, 0)->type->rank != tensor->type->rank)
            continue;
        Slice slice = slice_compose(outer, slice_of(op));
        if (op->block == home)
            find_parts(result(op, 0), home, slice, parts);
        else if (has_unit_strides(slice) && op_has_uses(op))
            PUSH(*parts, (Part){op, slice});
    }
}

/* Widens `hull` to hold `slice`, if that is `first` moved by constants less than its sizes. */
static bool widen_by(Slice *hull, Slice first, Slice slice)
{
    Slice wider = slice_copy(*hull);
    for (int dim = 0; dim < first.sizes.count; dim++) {
        Expr *shift = expr_sub(slice.offsets.at[dim], first.offsets.at[dim]);
        int64_t most;
        if (!expr_is_constant(shift) || slice.sizes.at[dim] != first.sizes.at[dim] ||
            (shift->number && (!upper_bound(first.sizes.at[dim], &most) || shift->number >= most ||
                               shift->number <= -most)))
            return false;
        int64_t below = expr_sub(first.offsets.at[dim], hull->offsets.at[dim])->number;
        int64_t above = expr_sub(hull->sizes.at[dim], first.sizes.at[dim])->number - below;
        below = max_int(below, -shift->number);
        wider.offsets.at[dim] = expr_plus(first.offsets.at[dim], -below);
        wider.sizes.at[dim] = expr_plus(first.sizes.at[dim], below + max_int(above, shift->number));
    }
    *hull = wider;
    return true;
}

static void take_from_hull(Value *tensor, Slice hull, Parts parts)
{
    Op *earliest = parts.at[0].op;
    for (int i = 1; i < parts.count; i++)
        earliest = parts.at[i].op->order < earliest->order ? parts.at[i].op : earliest;
    Value *whole = build_slice(builder_before(earliest), tensor, hull);
    for (int i = 0; i < parts.count; i++) {
        Op *op = parts.at[i].op, *outer = operand(op, 0)->op;
        Slice slice = slice_copy(parts.at[i].slice);
        for (int dim = 0; dim < slice.offsets.count; dim++)
            slice.offsets.at[dim] = expr_sub(slice.offsets.at[dim], hull.offsets.at[dim]);
        Builder *at = builder_before(op);
        Value *part = build_slice(at, whole, slice);
        replace_op(op, VALUES(build_shaped_cast(at, part, result(op, 0)->type)));
        if (outer != tensor->op)
            erase_if_unused(outer);
    }
}

void unite_shifted_slices(Value *tensor)
{
    Parts parts = {0};
    find_parts(tensor, tensor->op->block, whole_slice(tensor), &parts);
    if (parts.count < 2 || parts.count > MAX_SHIFTS)
        return;
    Slice hull = parts.at[0].slice;
    for (int i = 1; i < parts.count; i++)
        if (parts.at[i].op->block != parts.at[0].op->block ||
            !widen_by(&hull, parts.at[0].slice, parts.at[i].slice))
            return;
    if (!slices_equal(hull, parts.at[0].slice))
        take_from_hull(tensor, hull, parts);
}
