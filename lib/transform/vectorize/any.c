/* The default: peels the loops round an op, and takes pads and packs apart into structured ops. */
#include "analysis/bounds.h"
#include "analysis/groups.h"
#include "dialect/linalg/winograd.h"
#include "dialect/scf/build.h"
#include "target/cost.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"
#include "transform/expand/expand.h"
#include "transform/peel/peel.h"
#include "transform/vectorize/vectorizer.h"

/* Each peeled loop doubles the code round the op. */
enum { MAX_PEELED = 4 };

static bool is_copying(const Op *op)
{
    return op->kind == TENSOR_PAD || op->kind == LINALG_PACK || op->kind == LINALG_UNPACK;
}

bool has_vector_form(const Op *op)
{
    return (has_trait(op, STRUCTURED) || is_copying(op) || is_winograd(op)) &&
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

static bool vectorize(const Context *context, Op *op, VectorStyle style, int peels,
                      Diagnostic *why);

static void vectorize_each(const Context *context, Ops ops, const Op *like, VectorStyle style,
                           int peels)
{
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        Diagnostic why;
        if (is_erased(op) || !has_vector_form(op) ||
            (like && (op->name != like->name || tag_of(op) != tag_of(like))))
            continue;
        if (!vectorize(context, op, style, peels, &why))
            note(why.location, "%s stays scalar: %s", op->name, why.message);
    }
}

/* A tile that is made in a fresh tensor only to be inserted is made where it goes. */
static void build_in_destination(Value *tile)
{
    Op *insert = sole_user(tile);
    if (!insert || insert->kind != TENSOR_INSERT_SLICE || operand(insert, 0) != tile)
        return;
    Value *fresh = tile;
    while (destination_of(fresh))
        fresh = destination_of(fresh);
    if (!defined_by(fresh, TENSOR_EMPTY) || !sole_user(fresh) ||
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

/* A computed tensor is left to be computed where it goes. */
static Op *copy_before_insert(Op *insert)
{
    Value *source = operand(insert, 0);
    if (source->op && source->op->kind != TENSOR_EXTRACT_SLICE)
        return insert;
    Builder *at = builder_before(insert);
    Value *place = build_slice(at, operand(insert, 1), slice_of(insert));
    Value *copy = build_copy(at, source, build_shaped_cast(at, place, source->type));
    set_operand(insert, 0, copy);
    return copy->op;
}

/* Only the loops that the expansion itself makes are peeled. */
static void vectorize_copying(const Context *context, Op *op, VectorStyle style)
{
    Op *previous = op->previous, *next = op->next;
    Value *padded = op->kind == TENSOR_PAD ? operand(op, 0) : NULL;
    int peels = padded || enclosing(op, SCF_FOR) ? 0 : MAX_PEELED;
    if (padded)
        build_in_destination(expand_pad(op));
    else
        expand_composite_op(op);
    Ops parts = {0};
    for (Op *part = previous ? previous->next : next->block->first; part != next;
         part = part->next) {
        bool inserts = part->kind == TENSOR_INSERT_SLICE && operand(part, 0) == padded;
        Ops nested = ops_within(part);
        PUSH(parts, inserts ? copy_before_insert(part) : part);
        PUSH_ALL(parts, nested);
    }
    Context for_all = *context;
    for_all.is_explicit = false;
    vectorize_each(&for_all, parts, NULL, style, peels);
}

/* A pad that feeds a computation is there to spare its loop a remainder. */
static bool is_packing_pad(const Op *op)
{
    Op *user = op->kind == TENSOR_PAD ? sole_user(result(op, 0)) : NULL;
    return user && user->kind == TENSOR_INSERT_SLICE;
}

/* Such as the border of a tile that peeling has made full. */
static bool is_empty_fill(Op *op)
{
    bool is_fill = op->num_results && fill_value_of(result(op, 0));
    for (int dim = 0; is_fill && dim < result(op, 0)->type->rank; dim++)
        if (is_at_most(extent_of(result(op, 0), dim), expr_constant(0)))
            return true;
    return false;
}

/* Full tiles are worth a copy of the loop: they need no masks and keep their sums in registers. */
static void peel_round(const Context *context, Op *op, VectorStyle style, int peels)
{
    for (Op *loop, *tail; peels > 0 && (loop = outermost_ragged_loop(op)) &&
                          peel_loop(loop, PEEL_REMAINDER, &tail, &(Diagnostic){0});)
        vectorize_each(context, ops_within(tail), context->is_explicit ? op : NULL, style, --peels);
}

static bool vectorize(const Context *context, Op *op, VectorStyle style, int peels, Diagnostic *why)
{
    if (is_winograd(op)) {
        vectorize_each(context, decompose_winograd(op, context->target), NULL, style, 0);
        return true;
    }
    if (is_copying(op)) {
        peel_round(context, op, style, is_packing_pad(op) ? peels : 0);
        vectorize_copying(context, op, style);
        return true;
    }
    if (!has_trait(op, STRUCTURED))
        return refuse(why, op,
                      "expected a structured linalg op, a pad, a pack or an unpack, found %s",
                      op->name);
    Structured s = structured_of(op);
    VectorTile point = {ints_filled(s.num_loops, 1), .style = style};
    VectorTile planned = {.sizes = plan_vectors(context->target, context->fp, op).tile.sizes};
    if (!can_vectorize_body(&s, moving_loops(planned), why) ||
        !can_vectorize_tile(context, &s, point, why))
        return false;
    peel_round(context, op, style, peels);
    if (is_empty_fill(op)) {
        replace_op(op, VALUES(structured_init(&s, 0)));
        return true;
    }
    if (op->num_results == 1 && !reads_operand(&s, s.num_inputs))
        build_in_destination(result(op, 0));
    return vectorize_op(context, op, style, why);
}

bool vectorize_any(const Context *context, Op *op, VectorStyle style, Diagnostic *why)
{
    return vectorize(context, op, style, MAX_PEELED, why);
}
