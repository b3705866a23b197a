/* Choosing how to pack an op that holds a matrix product. */
#include "analysis/bounds.h"
#include "target/cost.h"
#include "transform/pack/pack.h"

/* The last loop of this kind that the three operands use `uses` times each, or -1. */
static int last_loop(const Structured *s, bool reduces, Ints uses)
{
    for (int loop = s->num_loops - 1; loop >= 0; loop--) {
        bool fits = is_reduction(s, loop) == reduces;
        for (int i = 0; i < uses.count; i++)
            fits &= plain_uses(s->maps.at[i], loop) == uses.at[i];
        if (fits)
            return loop;
    }
    return -1;
}

static bool find_matmul_loops(const Structured *s, Ints *loops, Diagnostic *why)
{
    if (s->num_inputs != 2 || s->num_inits != 1)
        return refuse(why, s->op, "a contraction has two inputs and one init");
    *loops = ints_copy(INTS(last_loop(s, false, INTS(1, 0, 1)), last_loop(s, false, INTS(0, 1, 1)),
                            last_loop(s, true, INTS(1, 1, 0))));
    int missing = ints_find(*loops, -1);
    return missing < 0 ||
           refuse(why, s->op, "none of its loops is the %c of a matrix product", "mnk"[missing]);
}

bool pack_greedily(const Context *context, Op *op, GreedyPacking how, Packed *made, Diagnostic *why)
{
    Structured s = structured_of(op);
    Ints product, order = {0};
    if (!find_matmul_loops(&s, &product, why))
        return false;
    for (int loop = 0; loop < s.num_loops; loop++)
        if (ints_find(product, loop) < 0)
            PUSH(order, loop);
    Exprs extents = loop_extents(&s), sizes = constant_exprs(ints_filled(s.num_loops, 0));
    for (int i = 0; i < product.count; i++) {
        int64_t loop = product.at[i], multiple = how.multiples.at[i];
        PUSH(order, product.at[how.order.at[i]]);
        sizes.at[loop] = how.sizes.at[i];
        if (multiple)
            sizes.at[loop] =
                expr_times(expr_binary(EXPR_CEILDIV, expr_max(extents.at[loop], expr_constant(1)),
                                       expr_constant(multiple)),
                           multiple);
    }
    return pack_op(context, op, sizes, order, made, why);
}

/* The outer dims that a register tile walks along go last, so that it reads one run of memory. */
static Ints panel_order(const Structured *s, int index, int outer_dims)
{
    Ints order = {0};
    for (int walked = 0; walked <= 1; walked++)
        for (int dim = 0; dim < outer_dims; dim++)
            if (((loops_in(s->maps.at[index]->results[dim]) & s->reductions) != 0) == walked)
                PUSH(order, dim);
    return order;
}

bool pack_as_planned(const Context *context, Op *op, Packed *made, Diagnostic *why)
{
    Structured s = structured_of(op);
    Ints product, sizes = ints_filled(s.num_loops, 0);
    if (!find_matmul_loops(&s, &product, why))
        return false;
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    for (int i = 0; i < 2; i++)
        sizes.at[product.at[i]] = plan.tile.sizes.at[product.at[i]];
    if (!pack_op(context, op, constant_exprs(sizes), ints_iota(s.num_loops), made, why))
        return false;
    for (int i = 0; i < s.num_inputs; i++) {
        Structured blocked = structured_of(made->op);
        Ints order = panel_order(&blocked, i, s.maps.at[i]->count);
        if (!ints_equal(order, ints_iota(order.count)))
            transpose_packing(made->op, i, order, (Ints){0}, made, why);
    }
    return true;
}
