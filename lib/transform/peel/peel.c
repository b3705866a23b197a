/*
 *   for i = 0 to 10 step 4   =>   for i = 0 to 8 step 4
 *                                 for i = 8 to 10 step 4
 */
#include "transform/peel/peel.h"

#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"

static Expr *split_point(const Op *loop, Peeling peeling)
{
    Expr *lower = index_of(for_lower(loop)), *step = index_of(for_step(loop));
    /* An empty loop may have upper < lower; both halves must stay empty. */
    Expr *end = index_simplify(expr_max(lower, index_of(for_upper(loop)))),
         *span = expr_sub(end, lower);
    if (peeling == PEEL_FIRST)
        return expr_min(expr_add(lower, step), end);
    if (peeling == PEEL_REMAINDER)
        return expr_sub(end, expr_binary(EXPR_MOD, span, step));
    Expr *last = expr_plus(end, -1);
    return expr_max(lower, expr_sub(last, expr_binary(EXPR_MOD, expr_sub(last, lower), step)));
}

/* Runs `second` on from where `first`, just before it, stops. */
static void chain(Op *first, Op *second, Value *split)
{
    set_operand(first, 1, split);
    set_operand(second, 0, split);
    for (int i = 0; i < first->num_results; i++) {
        if (first->results[i].uses)
            replace_uses(result(first, i), result(second, i));
        result(first, i)->name = NULL;
        set_operand(second, FOR_BOUNDS + i, result(first, i));
    }
}

bool peel_loop(Op *loop, Peeling peeling, Op **peeled, Diagnostic *why)
{
    if (loop->kind != SCF_FOR)
        return refuse(why, loop, "expected scf.for, found %s", loop->name);
    if (!is_index(for_lower(loop)->type) || op_attr(loop, "unsignedCmp"))
        return refuse(why, loop, "cannot peel: the loop does not count in signed index values");
    Value *split = build_index(builder_before(loop), index_simplify(split_point(loop, peeling)));
    *peeled =
        build_clone(peeling == PEEL_FIRST ? builder_before(loop) : builder_after(loop), loop, NULL);
    if (peeling == PEEL_FIRST)
        chain(*peeled, loop, split);
    else
        chain(loop, *peeled, split);
    return true;
}
