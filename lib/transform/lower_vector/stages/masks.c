/* Masks of several dims become rows, and a vector.mask becomes a mask operand or selects. */
#include "analysis/bounds.h"
#include "dialect/arith/fold.h"
#include "transform/common/build_index.h"
#include "transform/lower_vector/stages/parts.h"

/* Of a create_mask or constant_mask; none for any other value. */
static Values build_bounds(Builder *at, const Value *mask)
{
    if (defined_by(mask, VECTOR_CREATE_MASK))
        return op_operands(mask->op);
    Values bounds = {0};
    Op *constant = defined_by(mask, VECTOR_CONSTANT_MASK);
    Ints sizes = attr_ints(constant ? op_attr(constant, "mask_dim_sizes") : NULL);
    for (int i = 0; i < sizes.count; i++)
        PUSH(bounds, build_index_constant(at, sizes.at[i]));
    return bounds;
}

static Value *build_mask_rows(Builder *at, Type *type, Value **bounds)
{
    if (type->rank == 1)
        return build_create_mask(at, shape_of(type), VALUES(*bounds));
    Value *row = build_mask_rows(at, indexed_type(type, 1), bounds + 1);
    Value *off = build_zero(at, row->type), *total = build_zero(at, type);
    for (int64_t i = 0; i < type->shape[0]; i++) {
        Value *is_on = build_cmpi(at, CMPI_SLT, build_index_constant(at, i), *bounds);
        total = build_vector_insert(at, build_select(at, is_on, row, off), total, INTS(i));
    }
    return total;
}

static Value *build_selected(Builder *at, Value *mask, Value *value, Bits otherwise)
{
    return build_select(at, mask, value, build_splat_constant(at, value->type, otherwise));
}

static Value *build_identity_where_off(Builder *at, Value *mask, Value *terms, OpKind combiner)
{
    return build_selected(at, mask, terms, combiner_identity(combiner, terms->type->element));
}

/* The box's bounds along those of an operand's loops that are in `limited`. */
static Value *build_operand_mask(Builder *at, const Contraction *c, int index, Values box,
                                 Ints limited)
{
    Ints loops = c->loops[index];
    Values bounds = {0};
    for (int i = 0; i < loops.count; i++)
        PUSH(bounds, ints_find(limited, loops.at[i]) >= 0
                         ? box.at[loops.at[i]]
                         : build_index_constant(at, c->sizes.at[loops.at[i]]));
    return build_create_mask(at, shape_of(c->operands[index]->type), bounds);
}

/* Both factors are cleared, since zero times an infinity is no zero. Their product is -0.0. */
static Value *contract_in_box(Builder *at, Contraction c, Values box)
{
    Value *acc = c.operands[ACC];
    for (int side = LHS; side <= RHS; side++) {
        Value *mask = build_operand_mask(at, &c, side, box, reduction_loops(&c));
        Bits zero = side == LHS ? combiner_identity(c.combiner, element_of(acc->type)) : 0;
        c.operands[side] = build_selected(at, mask, c.operands[side], zero);
    }
    Value *total = build_contraction(at, &c);
    if (!is_vector(acc->type))
        return total;
    return build_select(at, build_operand_mask(at, &c, ACC, box, c.loops[ACC]), total, acc);
}

static Value *unmask_contraction(Builder *at, Op *op, Value *mask)
{
    widen_factors(op);
    Contraction c = contraction_of(op);
    Values box = build_bounds(at, mask);
    if (box.count && is_sum(c.combiner) && factors_share_reductions(&c))
        return contract_in_box(at, c, box);
    Ints loops = reduction_loops(&c), reduced = ints_iota(loops.count);
    PUSH_ALL(loops, c.loops[ACC]);
    Value *terms = build_terms(at, &c, loops);
    terms =
        build_identity_where_off(at, build_vector_transpose(at, mask, loops), terms, c.combiner);
    return build_value(at, VECTOR_MULTI_REDUCTION, VALUES(terms, c.operands[ACC]),
                       c.operands[ACC]->type,
                       ATTRS({"kind", vector_kind_attr(c.combiner)},
                             {"reduction_dims", dense_array_attr(64, reduced)}));
}

static Value *unmask_transfer(Builder *at, const Op *op, Value *mask, Value *passthru)
{
    Transfer transfer = transfer_of(op);
    transfer.mask = transfer.mask ? transfer.mask : mask;
    Value *value = build_transfer(at, transfer);
    if (!passthru)
        return value;
    Ints dims = dims_in_base_order(transfer.map), shape = shape_of(transfer.type);
    if (!dims.count)
        mask = build_vector_extract(at, mask, INTS(0));
    return build_select(at, build_spread(at, mask, dims, ints_iota(shape.count), shape), value,
                        passthru);
}

static Value *unmask(Builder *at, Op *op, Value *mask, Value *passthru)
{
    if (is_transfer(op))
        return unmask_transfer(at, op, mask, passthru);
    if (op->kind == VECTOR_CONTRACT)
        return unmask_contraction(at, op, mask);
    Values operands = op_operands(op);
    Value *otherwise = passthru;
    if (op->kind == VECTOR_GATHER) {
        Value **own = &operands.at[operands.count - 2];
        *own = build_binary(at, ARITH_ANDI, *own, mask);
    } else if (op->kind == VECTOR_OUTERPRODUCT) {
        otherwise = operands.count > ACC ? operands.at[ACC] : NULL;
    } else {
        OpKind combiner = combiner_for(op_attr(op, "kind"), operands.at[0]->type->element);
        operands.at[0] = build_identity_where_off(at, mask, operands.at[0], combiner);
    }
    Value *value = result(build_clone_with(at, op, operands, types_of(op_results(op))), 0);
    return otherwise ? build_select(at, mask, value, otherwise) : value;
}

static bool lower_region(const Rewrite *self, Op *op)
{
    Op *masked = masked_op(op);
    Value *mask = operand(op, 0), *passthru = op->num_operands > 1 ? operand(op, 1) : NULL;
    if (mask->type->scalable && masked &&
        (masked->kind == VECTOR_CONTRACT || (passthru && is_transfer(masked))))
        return refuse(self->why, op, "this needs a fixed length, and the mask is scalable");
    if (masked && masked->kind == VECTOR_CONTRACT && !can_widen_factors(masked))
        return refuse(self->why, op, "no one op converts these factors to the accumulator's type");
    if (masked)
        return replace_by(op, unmask(self->at, masked, mask, passthru));
    Values yielded = op_operands(op_body(op)->last);
    if (passthru)
        return replace_by(op, build_select(self->at, mask, yielded.at[0], passthru));
    replace_op(op, yielded);
    return true;
}

static bool is_mask(const Op *op)
{
    return op->kind == VECTOR_MASK ||
           ((op->kind == VECTOR_CREATE_MASK || op->kind == VECTOR_CONSTANT_MASK) &&
            result(op, 0)->type->rank > 1);
}

static bool lower_mask(const Rewrite *self, Op *op)
{
    if (op->kind == VECTOR_MASK)
        return lower_region(self, op);
    Type *type = result(op, 0)->type;
    if (type->scalable)
        return refuse(self->why, op, "this needs a fixed length, and the mask is scalable");
    return can_unroll(self, op, element_count(type) / LAST(shape_of(type))) &&
           replace_by(op,
                      build_mask_rows(self->at, type, build_bounds(self->at, result(op, 0)).at));
}

const Stage mask_stage = {"mask", is_mask, lower_mask, TAKES_SCALABLE};

static bool is_uniformly(const Value *mask, bool is_on)
{
    Bits bits;
    return is_splat_constant(mask, &bits) && bits == is_on;
}

static bool implies_mask(const Op *op)
{
    if (is_transfer(op)) {
        Transfer transfer = transfer_of(op);
        return transfer.type->rank == 1 && !is_in_bounds(&transfer) && lane_dim(&transfer) >= 0;
    }
    if (op->kind == ARITH_SELECT)
        return is_vector_elementwise(op) && result(op, 0)->type->element == integer_type(1) &&
               is_uniformly(operand(op, 1), true) && is_uniformly(operand(op, 2), false);
    return op->kind == VECTOR_CREATE_MASK && result(op, 0)->type->rank == 1;
}

/* Compares the number of each lane of `vector` with a bound. */
static Value *build_lane_test(Builder *at, Type *vector, IntPredicate predicate, Expr *bound)
{
    Value *lanes =
        build_value(at, VECTOR_STEP, NO_VALUES, with_element(vector, index_type()), NULL);
    return build_cmpi(at, predicate, lanes,
                      build_broadcast(at, build_index(at, bound), lanes->type));
}

static bool mask_by_bounds(const Rewrite *self, Op *op)
{
    Transfer transfer = transfer_of(op);
    if (!is_scalar(transfer.base->type->element))
        return refuse(self->why, op, "a transfer of vector elements takes no mask");
    int dim = lane_dim(&transfer);
    Expr *start = index_of(transfer.indices.at[dim]), *zero = expr_constant(0);
    Value *mask = build_lane_test(self->at, transfer.type, CMPI_SLT,
                                  expr_sub(extent_of(transfer.base, dim), start));
    if (!is_at_most(zero, start))
        mask =
            build_binary(self->at, ARITH_ANDI, mask,
                         build_lane_test(self->at, transfer.type, CMPI_SGE, expr_sub(zero, start)));
    transfer.mask = transfer.mask ? build_binary(self->at, ARITH_ANDI, transfer.mask, mask) : mask;
    transfer.in_bounds = (Ints){0};
    return replace_by(op, build_transfer(self->at, transfer));
}

static bool materialize_mask(const Rewrite *self, Op *op)
{
    if (is_transfer(op))
        return mask_by_bounds(self, op);
    Type *type = result(op, 0)->type;
    return replace_by(op, op->kind == ARITH_SELECT ? build_broadcast(self->at, operand(op, 0), type)
                                                   : build_lane_test(self->at, type, CMPI_SLT,
                                                                     index_of(operand(op, 0))));
}

const Stage materialize_masks_stage = {"materialize-masks", implies_mask, materialize_mask,
                                       UNMASKS | TAKES_SCALABLE};
