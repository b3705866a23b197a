/* The scalar body of a structured op, run on vectors. */
#include <string.h>

#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "transform/vectorize/vectorizer.h"

bool is_element_read(const Op *op)
{
    return op->kind == TENSOR_EXTRACT || op->kind == MEMREF_LOAD;
}

static bool is_affine(const Op *op)
{
    return (op->kind == AFFINE_APPLY || op->kind == AFFINE_MIN || op->kind == AFFINE_MAX) &&
           is_speculatable(op);
}

static bool is_lanewise(const Op *op)
{
    return has_trait(op, ELEMENTWISE) && strncmp(op->name, "index.", 6) != 0 &&
           is_scalar(result(op, 0)->type);
}

/* The op's operands, and those of the ops in its regions. */
static Values values_used_by(const Op *op)
{
    Values used = op_operands(op);
    Ops nested = ops_within(op);
    for (int i = 0; i < nested.count; i++)
        for (int j = 0; j < nested.at[i]->num_operands; j++)
            PUSH(used, operand(nested.at[i], j));
    return used;
}

static bool can_vary(const Structured *s, const Op *op, Diagnostic *why)
{
    if (!is_element_read(op) || !is_scalar(result(op, 0)->type))
        return is_lanewise(op) || is_affine(op) || op->kind == LINALG_INDEX ||
               refuse(why, s->op, "%s in its body has no vector form", op->name);
    return can_gather_from(operand(op, 0)) ||
           refuse(why, s->op, "%s in its body reads a memref whose rows may not be dense",
                  op->name);
}

bool can_vectorize_body(const Structured *s, LoopSet moving, Diagnostic *why)
{
    Map varies = {0};
    for (int i = 0; i < s->maps.count; i++) {
        if (!is_scalar(s->body->arguments.at[i]->type))
            return refuse(why, s->op, "operand %d does not hold scalars", i);
        LoopSet loops = loops_of_operand(s, i) | (i < s->num_inputs ? 0 : sequential_loops(s));
        map_put_int(&varies, s->body->arguments.at[i], (loops & moving) != 0);
    }
    for (Op *op = s->body->first; op != s->body->last; op = op->next) {
        if (may_write_memory(op) || ops_of_kind(op, LINALG_INDEX).count)
            return refuse(why, s->op, "%s in its body has no vector form", op->name);
        bool is_varying =
            op->kind == LINALG_INDEX && has_loop(moving, attr_int(op_attr(op, "dim")));
        Values used = values_used_by(op);
        for (int i = 0; i < used.count; i++)
            is_varying |= map_get_int(&varies, used.at[i]) != 0;
        if (is_varying && !can_vary(s, op, why))
            return false;
        for (int i = 0; i < op->num_results; i++)
            map_put_int(&varies, result(op, i), is_varying);
    }
    return true;
}

static Varyings varying_operands(const Vectorizer *v, const Op *op, int first)
{
    Varyings operands = {0};
    for (int i = first; i < op->num_operands; i++)
        PUSH(operands, varying_of(v, operand(op, i)));
    return operands;
}

static Varying vectorize_affine(const Vectorizer *v, const Op *op)
{
    Exprs choices = map_apply(op_attr(op, "map")->map, map_results(identity_map(op->num_operands)));
    Expr *expr = choices.at[0];
    for (int i = 1; i < choices.count; i++)
        expr = expr_binary(op->kind == AFFINE_MIN ? EXPR_MIN : EXPR_MAX, expr, choices.at[i]);
    return vectorize_expr(v, expr, varying_operands(v, op, 0));
}

typedef struct {
    const Vectorizer *v;
    bool is_known; /* every leaf is a loop, or the same all over the tile */
} Tracer;

static Expr *leaf_in_loops(Expr *leaf, void *context)
{
    Tracer *tracer = context;
    Op *index = defined_by(leaf->value, LINALG_INDEX);
    if (index && index->block == tracer->v->s.body)
        return expr_dim((int)attr_int(op_attr(index, "dim")));
    Varying x = varying_of(tracer->v, leaf->value);
    tracer->is_known &= !x.loops;
    if (x.loops)
        return leaf;
    return leaf->kind == EXPR_VALUE ? expr_value(x.value) : expr_extent(x.value, (int)leaf->number);
}

static Varying vectorize_element_read(const Vectorizer *v, const Op *op)
{
    Value *base = varying_of(v, operand(op, 0)).value;
    Tracer tracer = {v, true};
    Exprs position = {0};
    for (int i = 1; i < op->num_operands; i++)
        PUSH(position, expr_map_leaves(index_of(operand(op, i)), leaf_in_loops, &tracer));
    return tracer.is_known && is_straight(position, moving_loops(v->tile))
               ? read_at(v, base, position)
               : build_gather(v, base, varying_operands(v, op, 1));
}

/* One division then serves a row or a column. Half precision has too little range for that. */
static bool divides_by_reciprocal(const Vectorizer *v, const Op *op)
{
    if (op->kind != ARITH_DIVF || v->context->fp == FP_STRICT || !v->order.count ||
        !is_lanewise(op) || result(op, 0)->type->width < 32)
        return false;
    return varying_of(v, operand(op, 0)).loops & ~varying_of(v, operand(op, 1)).loops &
           moving_loops(v->tile);
}

static Varying multiply_by_reciprocal(const Vectorizer *v, const Op *op)
{
    Varying one = {build_constant(v->at, float_attr(result(op, 0)->type, 1)), 0};
    Varying reciprocal = combine_varying(v, ARITH_DIVF, one, varying_of(v, operand(op, 1)));
    return combine_varying(v, ARITH_MULF, varying_of(v, operand(op, 0)), reciprocal);
}

static void define_results(Vectorizer *v, const Op *op, Op *copy, LoopSet loops)
{
    copy->location = op->location ? op->location : v->at->location;
    for (int i = 0; i < op->num_results; i++)
        set_varying(v, result(op, i), (Varying){result(copy, i), loops});
}

/* No such op traps if its second operand is 1, so the lanes that are off get that. */
static void vectorize_lanewise(Vectorizer *v, const Op *op)
{
    Varyings given = varying_operands(v, op, 0);
    LoopSet loops = 0;
    for (int i = 0; i < given.count; i++)
        loops |= given.at[i].loops;
    Values operands = {0};
    for (int i = 0; i < given.count; i++)
        PUSH(operands, i == 1 && !is_speculatable(op) ? build_masked(v, given.at[i], loops, 1)
                                                      : spread_over(v, given.at[i], loops));
    Types types = types_of(op_results(op));
    for (int i = 0; loops && i < types.count; i++)
        types.at[i] = with_element(operands.at[0]->type, types.at[i]);
    define_results(v, op, build_clone_with(v->at, op, operands, types), loops);
}

static void copy_invariant(Vectorizer *v, const Op *op)
{
    Map scalars = {0};
    Values used = values_used_by(op);
    for (int i = 0; i < used.count; i++)
        if (value_block(used.at[i]) == v->s.body)
            map_put(&scalars, used.at[i], narrow_to(v, varying_of(v, used.at[i]), 0).value);
    define_results(v, op, build_clone(v->at, op, &scalars), 0);
}

void vectorize_body(Vectorizer *v)
{
    for (const Op *op = v->s.body->first; op != v->s.body->last; op = op->next) {
        if (divides_by_reciprocal(v, op))
            set_varying(v, result(op, 0), multiply_by_reciprocal(v, op));
        else if (op->kind == LINALG_INDEX)
            set_varying(v, result(op, 0), vectorize_index(v, (int)attr_int(op_attr(op, "dim"))));
        else if (is_affine(op))
            set_varying(v, result(op, 0), vectorize_affine(v, op));
        else if (is_element_read(op) && is_scalar(result(op, 0)->type))
            set_varying(v, result(op, 0), vectorize_element_read(v, op));
        else if (is_lanewise(op))
            vectorize_lanewise(v, op);
        else
            copy_invariant(v, op);
    }
}
