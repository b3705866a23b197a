/*
 * Where no padding value is neutral, the body asks whether its point is real.
 *
 *   yield acc + exp(x) / y   =>   yield acc + select(index k < 5, exp(x) / y, -0.0)
 */
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/scf/build.h"
#include "transform/expand/composite.h"
#include "transform/pad/neutral.h"

static Value *build_is_real(const Structured *s, LoopSet guarded, Builder *inside)
{
    Exprs extents = loop_extents(s);
    Value *is_real = NULL;
    for (int loop = 0; loop < s->num_loops; loop++) {
        if (!has_loop(guarded, loop))
            continue;
        Value *extent = build_index(builder_before(s->op), extents.at[loop]);
        Value *index = build_loop_index(inside, loop);
        is_real = build_both(inside, is_real, build_cmpi(inside, CMPI_SLT, index, extent));
    }
    return named(is_real, "is_real");
}

static void select_operand(Op *op, int index, Value *is_real, Value *otherwise)
{
    set_operand(op, index,
                build_select(builder_before(op), is_real, operand(op, index), otherwise));
}

static void select_constant(Op *op, int index, Value *is_real, Bits otherwise)
{
    Value *constant = build_splat_constant(builder_before(op), operand(op, index)->type, otherwise);
    select_operand(op, index, is_real, constant);
}

/* Selects keep the body straight and its combiners in sight, so that it still vectorizes. */
static void guard_by_selects(const Structured *s, LoopSet guarded, Value *is_real)
{
    for (Op *op = s->body->first; op != s->body->last; op = op->next)
        if (!is_speculatable(op))
            select_constant(op, 1, is_real, 1);
    for (int i = 0; i < s->num_inits; i++) {
        if (!(guarded & ~loops_of_operand(s, s->num_inputs + i)))
            continue;
        Value *old = s->body->arguments.at[s->num_inputs + i];
        Op *combiner = combiner_of(s, i);
        if (combiner)
            select_constant(combiner, operand(combiner, 0) == old, is_real,
                            combiner_identity((OpKind)combiner->kind, old->type));
        else
            select_operand(s->body->last, i, is_real, old);
    }
}

/* A linalg.index may not be nested, so it stays outside. */
static void guard_by_branch(const Structured *s, Op *first, Value *is_real)
{
    Op *yield = s->body->last;
    Values old = {s->body->arguments.at + s->num_inputs, s->num_inits, 0};
    Op *branch = build_if(builder_before(first), is_real, types_of(old));
    Builder *real = builder_at_end(branch->regions[0].first, s->op->location);
    while (branch->next != yield)
        move_op(branch->next, branch->next->kind == LINALG_INDEX ? builder_before(branch) : real);
    build_yield(real, op_operands(yield));
    build_yield(builder_at_end(branch->regions[1].first, s->op->location), old);
    set_operands(yield, op_results(branch));
}

Op *guard_padding(Op *op, LoopSet guarded)
{
    if (!guarded)
        return op;
    Structured s = structured_of(generalize(op));
    bool needs_branch = false;
    for (Op *inner = s.body->first; inner != s.body->last; inner = inner->next)
        needs_branch |= !is_speculatable(inner) && !is_division(inner);
    Op *first = s.body->first;
    Value *is_real = build_is_real(&s, guarded, builder_before(first));
    if (needs_branch)
        guard_by_branch(&s, first, is_real);
    else
        guard_by_selects(&s, guarded, is_real);
    return s.op;
}
