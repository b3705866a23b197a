#include "analysis/bounds.h"
#include "analysis/groups.h"
#include "dialect/linalg/winograd.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"
#include "transform/expand/expand.h"
#include "transform/peel/peel.h"
#include "transform/vectorize/vectorize.h"

/* Each peeled loop doubles the code round the op. */
enum { MAX_PEELED = 4 };

static bool wants(const Context *context, Op *op, const void *unused)
{
    (void)context;
    (void)unused;
    return (has_trait(op, STRUCTURED) || op->kind == TENSOR_PAD || is_winograd(op)) &&
           !has_trait(op_parent(op), STRUCTURED);
}

/* The innermost loop whose shrinking last trip makes `size` dynamic, or NULL. */
static Op *ragged_loop(Expr *size)
{
    if (!size->lhs)
        return NULL;
    Exprs leaves = {0};
    if (size->kind == EXPR_MIN)
        expr_leaves(size, &leaves);
    for (int i = leaves.count - 1; i >= 0; i--) {
        Op *loop = leaves.at[i]->kind == EXPR_VALUE ? loop_of_index(leaves.at[i]->value) : NULL;
        Expr *step = loop ? index_of(for_step(loop)) : NULL;
        if (!loop || !expr_is_constant(step))
            continue;
        Expr *span = expr_sub(index_of(for_upper(loop)), index_of(for_lower(loop)));
        if (!is_multiple_of(span, step->number) && !is_at_most(span, step))
            return loop;
    }
    Op *left = ragged_loop(size->lhs);
    return left ? left : ragged_loop(size->rhs);
}

/* Outermost first, since that can make the inner loops even. */
static Op *outermost_ragged_loop(Op *op)
{
    Exprs sizes = {0};
    for (int i = 0; i < op->num_operands; i++) {
        Value *value = operand(op, i);
        Exprs extents = has_static_shape(value->type) ? (Exprs){0} : extents_of(value);
        PUSH_ALL(sizes, extents);
    }
    Op *outermost = NULL;
    for (int i = 0; i < sizes.count; i++) {
        Op *loop = ragged_loop(index_simplify(sizes.at[i]));
        if (loop && (!outermost || is_within(outermost, loop)))
            outermost = loop;
    }
    return outermost;
}

static bool vectorize(const Context *context, Op *op, int peels, Diagnostic *why);

static void vectorize_each(const Context *context, Ops ops, const Op *like, int peels)
{
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        Diagnostic why;
        if (is_erased(op) || !wants(context, op, NULL) ||
            (like && (op->name != like->name || tag_of(op) != tag_of(like))))
            continue;
        if (!vectorize(context, op, peels, &why))
            note(why.location, "%s stays scalar: %s", op->name, why.message);
    }
}

/* A tile that is made in a fresh tensor only to be inserted is made where it goes. */
static void build_in_destination(Value *tile)
{
    Op *insert = sole_user(tile);
    Value *fresh = tile;
    while (destination_of(fresh))
        fresh = destination_of(fresh);
    if (!insert || insert->kind != TENSOR_INSERT_SLICE || operand(insert, 0) != tile ||
        !defined_by(fresh, TENSOR_EMPTY) || !sole_user(fresh) ||
        fresh->op->block != insert->block || !is_available_at(operand(insert, 1), fresh->op))
        return;
    Slice slice = slice_of(insert);
    Exprs leaves = {0};
    for (int dim = 0; dim < slice.sizes.count; dim++) {
        expr_leaves(slice.offsets.at[dim], &leaves);
        expr_leaves(slice.sizes.at[dim], &leaves);
        expr_leaves(slice.strides.at[dim], &leaves);
    }
    for (int i = 0; i < leaves.count; i++)
        if (!is_available_at(leaves.at[i]->value, fresh->op))
            return;
    Builder *at = builder_before(fresh->op);
    Value *place = build_reduced_slice(at, operand(insert, 1), slice, kept_dims(insert));
    replace_op(fresh->op, VALUES(build_shaped_cast(at, place, fresh->type)));
}

static void vectorize_pad(const Context *context, Op *pad)
{
    Op *previous = pad->previous, *next = pad->next;
    build_in_destination(expand_pad(pad));
    Ops parts = {0};
    for (Op *op = previous ? previous->next : next->block->first; op != next; op = op->next)
        PUSH(parts, op);
    vectorize_each(context, parts, NULL, 0);
}

/* Full tiles are worth a copy of the loop: they need no masks and keep their sums in registers. */
static bool vectorize(const Context *context, Op *op, int peels, Diagnostic *why)
{
    if (is_winograd(op)) {
        vectorize_each(context, decompose_winograd(op, context->target), NULL, 0);
        return true;
    }
    if (op->kind == TENSOR_PAD) {
        vectorize_pad(context, op);
        return true;
    }
    if (!has_trait(op, STRUCTURED))
        return refuse(why, op, "expected a structured linalg op or tensor.pad, found %s", op->name);
    Structured s = structured_of(op);
    if (!can_vectorize_tile(context, &s, ints_filled(s.num_loops, 1), 0, why))
        return false;
    for (Op *loop, *tail; peels > 0 && (loop = outermost_ragged_loop(op)) &&
                          peel_loop(loop, PEEL_REMAINDER, &tail, why);)
        vectorize_each(context, ops_within(tail), context->is_explicit ? op : NULL, --peels);
    if (op->num_results == 1 && !reads_operand(&s, s.num_inputs))
        build_in_destination(result(op, 0));
    return vectorize_op(context, op, why);
}

static bool apply(const Context *context, Op *op, const void *unused, Diagnostic *why)
{
    (void)unused;
    return vectorize(context, op, MAX_PEELED, why);
}

static const Row rows[] = {
    {"all", .wants = wants, .apply = apply},
    {0},
};

const Step vectorize_step = {
    .name = "vectorize",
    .summary = "turn structured ops into vector reads, arithmetic and writes",
    .rows = rows,
};
