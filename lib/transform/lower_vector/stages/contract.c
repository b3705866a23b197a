/*
 * Contractions and outer products. A contraction sheds loops until its strategy fits. The terms of
 * each result are combined in their first order, so only a fused multiply-add can change it.
 */
#include "transform/lower_vector/stages/parts.h"

static Value *lower(const Rewrite *self, Contraction c);

static Value *shed_parallel(const Rewrite *self, Contraction whole, int64_t loop)
{
    Contraction c = with_loop_first(self->at, whole, loop);
    Value *total = build_zero(self->at, c.operands[ACC]->type);
    for (int64_t i = 0; i < c.sizes.at[loop]; i++) {
        Value *part = lower(self, contraction_at(self->at, c, loop, i));
        total = build_vector_insert(self->at, part, total, INTS(i));
    }
    return build_spread(self->at, total, c.loops[ACC], whole.loops[ACC], c.sizes);
}

static Value *shed_reduction(const Rewrite *self, Contraction c, int64_t loop)
{
    c = with_loop_first(self->at, c, loop);
    for (int64_t i = 0; i < c.sizes.at[loop]; i++)
        c.operands[ACC] = lower(self, contraction_at(self->at, c, loop, i));
    return c.operands[ACC];
}

/* The one factor that has this dim of the accumulator, or -1 for a batch dim. */
static int owner(const Contraction *c, int dim)
{
    bool in_lhs = ints_find(c->loops[LHS], c->loops[ACC].at[dim]) >= 0;
    bool in_rhs = ints_find(c->loops[RHS], c->loops[ACC].at[dim]) >= 0;
    return in_lhs && in_rhs ? -1 : in_rhs;
}

/* A parallel loop that keeps this from being a matmul or a matvec, or -1. */
static int64_t surplus_loop(const Contraction *c)
{
    Ints loops = c->loops[ACC];
    for (int dim = 0; dim < loops.count; dim++)
        if (owner(c, dim) < 0)
            return loops.at[dim];
    for (int dim = 0; dim < loops.count; dim++)
        for (int later = dim + 1; later < loops.count; later++)
            if (owner(c, dim) == owner(c, later))
                return loops.at[dim];
    return -1;
}

/* With an accumulator a float sum rounds once, which a contraction does not. */
static Value *build_outer_product(const Rewrite *self, const Contraction *c)
{
    Value *a = c->operands[owner(c, 0)], *b = c->operands[!owner(c, 0)], *acc = c->operands[ACC];
    if (c->combiner == ARITH_ADDF && self->context->fp == FP_STRICT)
        return build_binary(
            self->at, ARITH_ADDF, acc,
            build_value(self->at, VECTOR_OUTERPRODUCT, VALUES(a, b), acc->type, NULL));
    return build_value(self->at, VECTOR_OUTERPRODUCT, VALUES(a, b, acc), acc->type,
                       is_sum(c->combiner) ? NULL : ATTRS({"kind", vector_kind_attr(c->combiner)}));
}

Value *build_terms(Builder *at, const Contraction *c, Ints loops)
{
    Value *a = build_spread(at, c->operands[LHS], c->loops[LHS], loops, c->sizes);
    Value *b = build_spread(at, c->operands[RHS], c->loops[RHS], loops, c->sizes);
    return build_product(at, a, b);
}

/* A flat vector with a factor's element for each point of `loops`. */
static Value *build_flat_factor(Builder *at, const Contraction *c, int side, Ints loops)
{
    Value *factor = c->operands[side];
    if (!is_vector(factor->type))
        return build_broadcast(
            at, factor,
            vector_type(INTS(ints_product(ints_permuted(c->sizes, loops))), factor->type));
    Ints lanes = {0}, space = ints_permuted(c->sizes, loops), point = ints_filled(loops.count, 0);
    do {
        int64_t lane = 0;
        for (int dim = 0; dim < factor->type->rank; dim++)
            lane = lane * factor->type->shape[dim] +
                   point.at[ints_find(loops, c->loops[side].at[dim])];
        PUSH(lanes, lane);
    } while (ints_advance(point, space));
    Value *flat = build_shape_cast(at, factor, INTS(element_count(factor->type)));
    return build_shuffle(at, flat, flat, lanes);
}

static Value *build_flat_product(Builder *at, const Contraction *c, int64_t reduction)
{
    Ints loops = INTS(reduction);
    PUSH_ALL(loops, c->loops[ACC]);
    Value *a = build_flat_factor(at, c, LHS, loops), *b = build_flat_factor(at, c, RHS, loops);
    Value *terms = build_product(at, a, b);
    Type *type = c->operands[ACC]->type;
    int64_t count = element_count(type);
    Value *total = build_shape_cast(at, c->operands[ACC], INTS(count));
    for (int64_t k = 0; k < c->sizes.at[reduction]; k++)
        total = build_binary(at, c->combiner, total,
                             build_strided_extract(at, terms, INTS(k * count), INTS(count)));
    return build_shape_cast(at, total, shape_of(type));
}

static Value *lower(const Rewrite *self, Contraction c)
{
    int strategy = self->how->contract < 0 ? CONTRACT_OUTERPRODUCT : self->how->contract;
    Ints reductions = reduction_loops(&c), parallel = c.loops[ACC];
    if (parallel.count && strategy == CONTRACT_DOT)
        return shed_parallel(self, c, parallel.at[0]);
    if (strategy != CONTRACT_PARALLEL_ARITH && surplus_loop(&c) >= 0)
        return shed_parallel(self, c, surplus_loop(&c));
    if (reductions.count == 1 && !parallel.count && strategy != CONTRACT_PARALLEL_ARITH)
        return build_reduction(self->at, c.combiner, build_terms(self->at, &c, reductions),
                               c.operands[ACC]);
    if (reductions.count == 1 && strategy == CONTRACT_MATMUL)
        return build_flat_product(self->at, &c, reductions.at[0]);
    if (reductions.count)
        return shed_reduction(self, c, reductions.at[0]);
    if (strategy == CONTRACT_OUTERPRODUCT)
        return build_outer_product(self, &c);
    return build_binary(self->at, c.combiner, c.operands[ACC], build_terms(self->at, &c, parallel));
}

static bool is_contraction(const Op *op)
{
    return op->kind == VECTOR_CONTRACT;
}

/* Scalable lanes cannot be taken apart, so they must be the last dim of plain outer products. */
static bool can_keep_lanes(const Rewrite *self, const Op *op)
{
    Contraction c = contraction_of(op);
    bool fits = self->how->contract <= CONTRACT_OUTERPRODUCT && surplus_loop(&c) < 0 &&
                c.loops[ACC].count && factors_share_reductions(&c) &&
                c.operands[ACC]->type->scalable >> (c.loops[ACC].count - 1) &&
                c.operands[LHS]->type->element == c.operands[ACC]->type->element;
    bool is_fixed = true;
    for (int side = LHS; side <= RHS; side++)
        for (int dim = 0; dim < c.loops[side].count; dim++)
            if (c.operands[side]->type->scalable >> dim & 1) {
                is_fixed = false;
                fits &= ints_find(c.loops[ACC], c.loops[side].at[dim]) >= 0;
            }
    return is_fixed || fits ||
           refuse(self->why, op, "only outer products along the result's last dim may be scalable");
}

static bool lower_contract(const Rewrite *self, Op *op)
{
    if (operand(op, RHS)->type->shape[0] == self->how->skip_rhs_dim0)
        return refuse(self->why, op, "skip-rhs-dim0 leaves this contraction alone");
    if (!can_keep_lanes(self, op))
        return false;
    if (!can_widen_factors(op))
        return refuse(self->why, op, "no one op converts these factors to the accumulator's type");
    Ints sizes = contraction_sizes(op);
    int64_t lanes = self->how->contract == CONTRACT_MATMUL ? 1 : LAST(sizes);
    if (!can_unroll(self, op, ints_product(sizes) / lanes))
        return false;
    widen_factors(op);
    return replace_by(op, lower(self, contraction_of(op)));
}

const Stage contract_stage = {"contract", is_contraction, lower_contract, UNMASKS | TAKES_SCALABLE};

Value *build_outer_row(Builder *at, const Op *op, Value *a, Value *b, Value *acc)
{
    OpKind combiner = combiner_for(op_attr(op, "kind"), element_of(a->type));
    if (acc && combiner == ARITH_ADDF)
        return build_value(at, is_vector(a->type) ? VECTOR_FMA : MATH_FMA, VALUES(a, b, acc),
                           a->type, NULL);
    Value *product = build_product(at, a, b);
    return acc ? build_binary(at, combiner, acc, product) : product;
}

static bool is_outer_product(const Op *op)
{
    return op->kind == VECTOR_OUTERPRODUCT;
}

static bool lower_outer_product(const Rewrite *self, Op *op)
{
    Builder *at = self->at;
    Value *lhs = operand(op, LHS), *rhs = operand(op, RHS);
    Value *acc = op->num_operands > ACC ? operand(op, ACC) : NULL;
    if (!is_vector(rhs->type))
        return replace_by(op,
                          build_outer_row(at, op, lhs, build_broadcast(at, rhs, lhs->type), acc));
    if (lhs->type->scalable)
        return refuse(self->why, op, "the number of rows is scalable");
    if (!can_unroll(self, op, lhs->type->shape[0]))
        return false;
    Value *total = build_zero(at, result(op, 0)->type);
    for (int64_t i = 0; i < lhs->type->shape[0]; i++) {
        Value *a = build_broadcast(at, build_vector_extract(at, lhs, INTS(i)), rhs->type);
        Value *sum = acc ? build_vector_extract(at, acc, INTS(i)) : NULL;
        total = build_vector_insert(at, build_outer_row(at, op, a, rhs, sum), total, INTS(i));
    }
    return replace_by(op, total);
}

const Stage outerproduct_stage = {"outerproduct", is_outer_product, lower_outer_product,
                                  UNMASKS | TAKES_SCALABLE};
