/* A sum of products becomes a contraction, which takes in earlier transposes and broadcasts. */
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

static bool may_join_contraction(const Op *op)
{
    return op->kind == VECTOR_MULTI_REDUCTION || op->kind == VECTOR_CONTRACT ||
           (op->kind == VECTOR_TRANSPOSE && defined_by(operand(op, 0), VECTOR_CONTRACT)) ||
           follows_move(op);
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

static bool is_extension(const Op *op)
{
    return op && (op->kind == ARITH_EXTF || op->kind == ARITH_EXTSI);
}

static bool has_extended_factor(const Op *op)
{
    return op->kind == VECTOR_CONTRACT && is_extension(operand(op, LHS)->op);
}

/* A contraction widens its factors to the accumulator's type itself. */
static bool absorb_extensions(const Rewrite *self, Op *op)
{
    Op *lhs = operand(op, LHS)->op, *rhs = defined_by(operand(op, RHS), lhs->kind);
    if (!rhs || operand(lhs, 0)->type->element != operand(rhs, 0)->type->element)
        return refuse(self->why, op, "its factors are not extended from one type");
    Values operands = VALUES(operand(lhs, 0), operand(rhs, 0), operand(op, ACC));
    return replace_by(
        op, result(build_clone_with(self->at, op, operands, TYPES(result(op, 0)->type)), 0));
}

const Stage fold_extension_stage = {"fold-extension", has_extended_factor, absorb_extensions,
                                    RAISES | TAKES_SCALABLE};

/* The vector that every row of `matrix` is, or NULL. */
static Value *repeated_row(const Value *matrix)
{
    Op *broadcast = defined_by(matrix, VECTOR_BROADCAST);
    return broadcast && operand(broadcast, 0)->type == indexed_type(matrix->type, 1)
               ? operand(broadcast, 0)
               : NULL;
}

static Value *repeated_column(const Value *matrix)
{
    Op *transpose = defined_by(matrix, VECTOR_TRANSPOSE);
    return transpose && attr_ints(op_attr(transpose, "permutation")).at[0] == 1
               ? repeated_row(operand(transpose, 0))
               : NULL;
}

static bool is_matrix_product(const Op *op)
{
    return (op->kind == ARITH_MULF || op->kind == ARITH_MULI) && is_vector_elementwise(op) &&
           result(op, 0)->type->rank == 2;
}

static bool raise_to_outer_product(const Rewrite *self, Op *op)
{
    Type *type = result(op, 0)->type;
    if (type->scalable == 1)
        return refuse(self->why, op, "an outer product cannot have only its rows scalable");
    for (int side = LHS; side <= RHS; side++) {
        Value *column = repeated_column(operand(op, side)), *row = repeated_row(operand(op, !side));
        if (column && row)
            return replace_by(
                op, build_value(self->at, VECTOR_OUTERPRODUCT, VALUES(column, row), type, NULL));
    }
    return refuse(self->why, op, "this is not a repeated column times a repeated row");
}

const Stage to_outerproduct_stage = {"to-outerproduct", is_matrix_product, raise_to_outer_product,
                                     RAISES | TAKES_SCALABLE};
