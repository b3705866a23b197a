#include "transform/tile/winograd.h"

#include "transform/common/size_checks.h"

Slice winograd_slice(const Op *op, int index, Slice box)
{
    Winograd w = winograd_of(op);
    if (index == w.transformed)
        return box;
    Exprs sizes = map_apply(w.corner, box.sizes);
    for (int side = 0; side < WINOGRAD_SIDES; side++) {
        int last_step = op->kind == LINALG_WINOGRAD_FILTER ? 0 : w.step[side];
        sizes.at[1 + side] = expr_plus(sizes.at[1 + side], w.plain_size[side] - last_step);
    }
    return slice_at(map_apply(w.corner, box.offsets), sizes);
}

Slice winograd_output_box(const Op *op, Slice slice)
{
    Winograd w = winograd_of(op);
    Slice box = slice_copy(whole_slice(operand(op, w.transformed)));
    for (int dim = 0; dim < PLAIN_RANK; dim++) {
        Term term = sum_of(w.corner->results[dim]).terms.at[0];
        Expr *step = expr_constant(term.factor);
        box.offsets.at[term.atom->number] = expr_binary(EXPR_FLOORDIV, slice.offsets.at[dim], step);
        box.sizes.at[term.atom->number] = expr_binary(EXPR_FLOORDIV, slice.sizes.at[dim], step);
    }
    return box;
}

void build_winograd_checks(Op *op)
{
    Winograd w = winograd_of(op);
    Slice needed = winograd_slice(op, w.plain, whole_slice(operand(op, w.transformed)));
    const char *message = formatted("the operands of %s do not fit each other", op->name);
    for (int dim = 0; dim < PLAIN_RANK; dim++) {
        bool may_be_larger = op->kind == LINALG_WINOGRAD_INPUT && dim > 0 && dim <= WINOGRAD_SIDES;
        (may_be_larger ? build_at_most_check
                       : build_equal_check)(builder_before(op), needed.sizes.at[dim],
                                            extent_of(operand(op, w.plain), dim), message);
    }
}
