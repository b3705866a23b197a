/* A sum of products becomes a contraction, which takes in the transposes and broadcasts before it.
 */
#include "dialect/arith/fold.h"
#include "transform/lower_vector/stages/parts.h"

static bool raise_reduction(const Rewrite *self, Op *op)
{
    Value *terms = operand(op, 0);
    Op *product = defined_by(terms, is_float(terms->type->element) ? ARITH_MULF : ARITH_MULI);
    Ints all = ints_iota(terms->type->rank), reduced = attr_ints(op_attr(op, "reduction_dims"));
    OpKind combiner = combiner_for(op_attr(op, "kind"), terms->type->element);
    if (!product || !is_sum(combiner) || !reduced.count)
        return refuse(self->why, op, "this is not a sum of products");
    Contraction c = {{operand(product, 0), operand(product, 1), operand(op, 1)},
                     {all, all, other_dims(all.count, reduced)},
                     shape_of(terms->type),
                     combiner};
    return replace_by(op, build_contraction(self->at, &c));
}

/* Every loop is on a factor, and each reduction loop on both. */
static bool is_well_formed(const Contraction *c)
{
    for (int loop = 0; loop < c->sizes.count; loop++)
        if (ints_find(c->loops[LHS], loop) < 0 && ints_find(c->loops[RHS], loop) < 0)
            return false;
    return factors_share_reductions(c);
}

static bool absorb(Builder *at, Contraction *c, int side)
{
    Op *move = c->operands[side]->op;
    if (!move || (move->kind != VECTOR_TRANSPOSE && move->kind != VECTOR_BROADCAST))
        return false;
    Contraction next = *c;
    Value *source = operand(move, 0);
    Ints loops = c->loops[side];
    next.loops[side] = (Ints){0};
    if (move->kind == VECTOR_TRANSPOSE)
        next.loops[side] =
            ints_permuted(loops, ints_inverse(attr_ints(op_attr(move, "permutation"))));
    for (int dim = 0; move->kind == VECTOR_BROADCAST && dim < source->type->rank; dim++) {
        int64_t loop = loops.at[loops.count - source->type->rank + dim];
        if (source->type->shape[dim] == c->sizes.at[loop])
            PUSH(next.loops[side], loop);
    }
    if (!is_well_formed(&next))
        return false;
    next.operands[side] = build_shape_cast(at, source, ints_permuted(c->sizes, next.loops[side]));
    *c = next;
    return true;
}

static bool absorb_moves(const Rewrite *self, Op *op)
{
    Contraction c = contraction_of(op);
    bool changed = absorb(self->at, &c, LHS);
    changed |= absorb(self->at, &c, RHS);
    return changed ? replace_by(op, build_contraction(self->at, &c))
                   : refuse(self->why, op, "no transpose or broadcast can join this contraction");
}

/* A transpose of the result joins too, if it undoes one of the accumulator. */
static bool absorb_result_transpose(const Rewrite *self, Op *op)
{
    Contraction c = contraction_of(operand(op, 0)->op);
    Ints permutation = attr_ints(op_attr(op, "permutation"));
    Op *before = defined_by(c.operands[ACC], VECTOR_TRANSPOSE);
    if (!before || !has_one_use(operand(op, 0)) ||
        !ints_equal(attr_ints(op_attr(before, "permutation")), ints_inverse(permutation)))
        return refuse(self->why, op, "this does not undo a transpose of the accumulator");
    c.operands[ACC] = operand(before, 0);
    c.loops[ACC] = ints_permuted(c.loops[ACC], permutation);
    return replace_by(op, build_contraction(self->at, &c));
}

/* The first operand's op that is a transpose or a broadcast, or NULL. */
static const Op *first_move(const Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (defined_by(operand(op, i), VECTOR_TRANSPOSE) ||
            defined_by(operand(op, i), VECTOR_BROADCAST))
            return operand(op, i)->op;
    return NULL;
}

static bool is_moved_like(const Value *value, const Op *move)
{
    Op *other = defined_by(value, move->kind);
    Type *source = operand(move, 0)->type;
    return other && op_attr(other, "permutation") == op_attr(move, "permutation") &&
           with_element(source, value->type->element) == operand(other, 0)->type;
}

static bool sink_moves(const Rewrite *self, Op *op)
{
    const Op *move = first_move(op);
    Type *source = operand(move, 0)->type;
    Values operands = op_operands(op);
    Bits bits;
    for (int i = 0; i < operands.count; i++)
        if (!is_vector(operands.at[i]->type) || (op->kind == VECTOR_FMA && !is_vector(source)) ||
            !(is_moved_like(operands.at[i], move) || is_splat_constant(operands.at[i], &bits)))
            return refuse(self->why, op, "its operands are not all moved in the same way");
    for (int i = 0; i < operands.count; i++)
        operands.at[i] =
            is_splat_constant(operands.at[i], &bits)
                ? build_splat_constant(self->at,
                                       with_element(source, operands.at[i]->type->element), bits)
                : operand(operands.at[i]->op, 0);
    Values results = build_elementwise_like(self->at, op, operands, source);
    for (int i = 0; i < results.count; i++)
        results.at[i] =
            build_value(self->at, move->kind, VALUES(results.at[i]), result(op, i)->type,
                        dictionary_with(move->attrs, "ir.tag", NULL));
    replace_op(op, results);
    return true;
}

static bool may_join_contraction(const Op *op)
{
    return op->kind == VECTOR_MULTI_REDUCTION || op->kind == VECTOR_CONTRACT ||
           (op->kind == VECTOR_TRANSPOSE && defined_by(operand(op, 0), VECTOR_CONTRACT)) ||
           (is_vector_elementwise(op) && first_move(op));
}

static bool raise_to_contraction(const Rewrite *self, Op *op)
{
    switch (op->kind) {
    case VECTOR_MULTI_REDUCTION:
        return raise_reduction(self, op);
    case VECTOR_CONTRACT:
        return absorb_moves(self, op);
    case VECTOR_TRANSPOSE:
        return absorb_result_transpose(self, op);
    default:
        return sink_moves(self, op);
    }
}

const Stage to_contract_stage = {"to-contract", may_join_contraction, raise_to_contraction, RAISES};
