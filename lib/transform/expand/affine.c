/* Affine control flow and accesses, parallel reductions and atomics, as plain scf and memref. */
#include "dialect/affine/parts.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/scf/build.h"
#include "transform/expand/composite.h"
#include "transform/lower_loops/nest.h"

static Value *build_update(Builder *at, OpKind combiner, Value *old, Value *operand)
{
    return combiner == ATOMIC_ASSIGN ? operand : build_any_binary(at, combiner, old, operand);
}

static Exprs applied(AppliedMap map)
{
    return map_apply(map.map, indices_of(map.operands));
}

static Value *build_extremum(Builder *at, ExprKind kind, AppliedMap map)
{
    Exprs exprs = applied(map);
    Expr *extremum = exprs.at[0];
    for (int i = 1; i < exprs.count; i++)
        extremum = expr_binary(kind, extremum, exprs.at[i]);
    return build_index(at, extremum);
}

static Values build_reduction_starts(Builder *at, const Op *parallel)
{
    Values starts = op_results(parallel);
    for (int i = 0; i < starts.count; i++) {
        OpKind combiner = affine_reduction(parallel, i);
        Type *type = starts.at[i]->type;
        Bits start = combiner == ARITH_ADDF ? 0 : combiner_identity(combiner, element_of(type));
        starts.at[i] = build_any_constant(at, type, start);
    }
    return starts;
}

void expand_affine_loop(Op *op)
{
    Builder *at = builder_before(op);
    bool is_parallel = op->kind == AFFINE_PARALLEL;
    Nest nest = {.at = at,
                 .carried = is_parallel ? build_reduction_starts(at, op) : affine_inits(op)};
    AffineRanges ranges = affine_ranges(op);
    Values arguments = {0};
    for (int i = 0; i < ranges.count; i++) {
        Value *lower = build_extremum(nest.at, EXPR_MAX, ranges.at[i].lower);
        Value *upper = build_extremum(nest.at, EXPR_MIN, ranges.at[i].upper);
        Value *step = build_index_constant(nest.at, ranges.at[i].step);
        PUSH(arguments, for_index(nest_loop(&nest, lower, upper, step)));
    }
    if (!is_parallel)
        PUSH_ALL(arguments, nest.carried);
    for (int i = 0; i < arguments.count; i++)
        arguments.at[i]->name = op_body(op)->arguments.at[i]->name;
    Values yielded = inline_block(op_body(op), arguments, nest.at);
    for (int i = 0; is_parallel && i < yielded.count; i++)
        yielded.at[i] =
            build_update(nest.at, affine_reduction(op, i), nest.carried.at[i], yielded.at[i]);
    replace_op(op, close_nest(&nest, yielded));
}

void expand_parallel_reduction(Op *op)
{
    Nest nest = {.at = builder_before(op), .carried = op_segment(op, 3)};
    Values lowers = op_segment(op, 0), uppers = op_segment(op, 1), steps = op_segment(op, 2);
    Values indices = ZEROED(Values, steps.count);
    for (int i = 0; i < steps.count; i++) {
        Op *loop = nest_loop(&nest, lowers.at[i], uppers.at[i], steps.at[i]);
        indices.at[i] = named(for_index(loop), op_body(op)->arguments.at[i]->name);
    }
    Values terms = inline_block(op_body(op), indices, nest.at);
    for (int i = 0; i < terms.count; i++) {
        Block *combiner = op_body(op)->last->regions[i].first;
        terms.at[i] =
            inline_block(combiner, VALUES(nest.carried.at[i], terms.at[i]), nest.at).at[0];
    }
    replace_op(op, close_nest(&nest, terms));
}

void expand_affine_if(Op *op)
{
    Builder *at = builder_before(op);
    Exprs constraints = applied(affine_constraints(op));
    Value *zero = build_index_constant(at, 0), *condition = NULL;
    for (int i = 0; i < constraints.count; i++) {
        Value *side = build_index(at, constraints.at[i]);
        Value *holds = build_cmpi(at, is_affine_equality(op, i) ? CMPI_EQ : CMPI_SGE, side, zero);
        condition = build_both(at, condition, holds);
    }
    if (!condition)
        condition = build_constant(at, bool_attr(true));
    Op *branch = build(at, SCF_IF, VALUES(condition), types_of(op_results(op)), NULL);
    for (int i = 0; i < 2 && op->regions[i].first; i++) {
        at = builder_at_end(region_add_block(&branch->regions[i], NO_TYPES), op->location);
        build_yield(at, inline_block(op->regions[i].first, NO_VALUES, at));
    }
    replace_op(op, op_results(branch));
}

void expand_affine_access(Op *op)
{
    static const int plain_kinds[OP_KIND_COUNT] = {
        [AFFINE_LOAD] = MEMREF_LOAD,
        [AFFINE_STORE] = MEMREF_STORE,
        [AFFINE_VECTOR_LOAD] = VECTOR_LOAD,
        [AFFINE_VECTOR_STORE] = VECTOR_STORE,
    };
    Builder *at = builder_before(op);
    Values operands = operand_range(op, 0, op->num_results ? 1 : 2);
    Values indices = build_indices(at, applied(affine_access(op).indices));
    PUSH_ALL(operands, indices);
    Op *access = build(at, plain_kinds[op->kind], operands, types_of(op_results(op)), NULL);
    replace_op(op, op_results(access));
}

/* Per index, the product of the basis after it. The basis may lack its first entry. */
static Exprs basis_strides(const Op *op, int count, int first_dynamic)
{
    Exprs basis = mixed_list(op, "static_basis", first_dynamic), strides = ZEROED(Exprs, count);
    for (int i = count - 1; i >= 0; i--)
        strides.at[i] = i == count - 1
                            ? expr_constant(1)
                            : expr_mul(strides.at[i + 1], basis.at[basis.count - count + i + 1]);
    return strides;
}

void expand_linearize(Op *op)
{
    int count = segment_size(op, 0);
    Exprs strides = basis_strides(op, count, count);
    Expr *sum = expr_constant(0);
    for (int i = 0; i < count; i++)
        sum = expr_add(sum, expr_mul(index_of(operand(op, i)), strides.at[i]));
    replace_op(op, VALUES(build_index(builder_before(op), sum)));
}

void expand_delinearize(Op *op)
{
    Exprs strides = basis_strides(op, op->num_results, 1), parts = ZEROED(Exprs, op->num_results);
    Expr *linear = index_of(operand(op, 0));
    for (int i = 0; i < parts.count; i++) {
        Expr *rest = i ? expr_binary(EXPR_MOD, linear, strides.at[i - 1]) : linear;
        parts.at[i] = expr_binary(EXPR_FLOORDIV, rest, strides.at[i]);
    }
    replace_op(op, build_indices(builder_before(op), parts));
}

void expand_atomic_rmw(Op *op)
{
    Builder *at = builder_before(op);
    Values indices = operand_range(op, 2, op->num_operands - 2);
    Value *old = build_load(at, operand(op, 1), indices);
    OpKind combiner = atomic_kinds[attr_int(op_attr(op, "kind"))].combiner;
    Value *updated = build_update(at, combiner, old, operand(op, 0));
    build_store(at, updated, operand(op, 1), indices);
    replace_op(op, VALUES(old));
}

void expand_generic_atomic_rmw(Op *op)
{
    Builder *at = builder_before(op);
    Values indices = operand_range(op, 1, op->num_operands - 1);
    Value *old = build_load(at, operand(op, 0), indices);
    build_store(at, inline_block(op_body(op), VALUES(old), at).at[0], operand(op, 0), indices);
    replace_op(op, VALUES(old));
}
