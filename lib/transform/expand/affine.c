/* The affine dialect's control flow and accesses, and atomic updates, as scf and memref ops. */
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/scf/build.h"
#include "transform/expand/composite.h"
#include "transform/lower_loops/nest.h"

/* By the number of an atomic update's kind. An assignment has no op. */
enum { ASSIGN = OP_KIND_COUNT };
static const int atomic_combiners[] = {
    ARITH_ADDF,  ARITH_ADDI,  ARITH_ANDI,     ASSIGN,        ARITH_MAXIMUMF, ARITH_MAXNUMF,
    ARITH_MAXSI, ARITH_MAXUI, ARITH_MINIMUMF, ARITH_MINNUMF, ARITH_MINSI,    ARITH_MINUI,
    ARITH_MULF,  ARITH_MULI,  ARITH_ORI,      ARITH_XORI,
};

static Value *build_update(Builder *at, int64_t kind, Value *old, Value *operand)
{
    int combiner = atomic_combiners[kind];
    if (combiner == ASSIGN)
        return operand;
    Type *type = old->type, *plain = is_integer(type) ? integer_type(type->width) : type;
    old = build_reinterpreted(at, old, plain);
    operand = build_reinterpreted(at, operand, plain);
    return build_reinterpreted(at, build_binary(at, (OpKind)combiner, old, operand), type);
}

/* The map in attribute `name`, applied to the operands from `first` on. */
static Exprs applied(const Op *op, const char *name, int first)
{
    AffineMap *map = op_attr(op, name)->map;
    return map_apply(map, indices_of(operand_range(op, first, map->num_dims + map->num_symbols)));
}

/* The least or greatest of `count` expressions from `first` on. */
static Value *build_extremum(Builder *at, ExprKind kind, Exprs exprs, int first, int count)
{
    Expr *extremum = exprs.at[first];
    for (int i = 1; i < count; i++)
        extremum = expr_binary(kind, extremum, exprs.at[first + i]);
    return build_index(at, extremum);
}

static void move_body(Block *from, Block *into, Location location)
{
    for (int i = 0; i < from->arguments.count; i++)
        into->arguments.at[i]->name = from->arguments.at[i]->name;
    Builder *at = builder_at_end(into, location);
    build_yield(at, inline_block(from, into->arguments, at));
}

void expand_affine_for(Op *op)
{
    Builder *at = builder_before(op);
    Exprs lowers = applied(op, "lowerBoundMap", 0);
    Exprs uppers = applied(op, "upperBoundMap", segment_start(op, 1));
    Value *lower = build_extremum(at, EXPR_MAX, lowers, 0, lowers.count);
    Value *upper = build_extremum(at, EXPR_MIN, uppers, 0, uppers.count);
    Value *step = build_index_constant(at, attr_int(op_attr(op, "step")));
    Op *loop = build_for(at, lower, upper, step, op_segment(op, 2));
    set_attr(loop, "ir.tag", op_attr(op, "ir.tag"));
    move_body(op_body(op), op_body(loop), op->location);
    replace_op(op, op_results(loop));
}

static Values build_grouped_bounds(Op *op, ExprKind kind, Exprs exprs, const char *groups_name)
{
    Ints groups = attr_ints(op_attr(op, groups_name));
    Values bounds = ZEROED(Values, groups.count);
    for (int i = 0, first = 0; i < groups.count; first += (int)groups.at[i++])
        bounds.at[i] = build_extremum(builder_before(op), kind, exprs, first, (int)groups.at[i]);
    return bounds;
}

static Value *build_reduction_start(Builder *at, int64_t kind, Type *type)
{
    int combiner = atomic_combiners[kind];
    bool starts_at_zero = combiner == ASSIGN || combiner == ARITH_ADDF;
    Type *plain = is_integer(type) ? integer_type(type->width) : type;
    Bits identity = starts_at_zero ? 0 : combiner_identity((OpKind)combiner, element_of(type));
    return build_reinterpreted(at, build_splat_constant(at, plain, identity), type);
}

void expand_affine_parallel(Op *op)
{
    AffineMap *lower_map = op_attr(op, "lowerBoundsMap")->map;
    Exprs upper_exprs = applied(op, "upperBoundsMap", lower_map->num_dims + lower_map->num_symbols);
    Values lowers =
        build_grouped_bounds(op, EXPR_MAX, applied(op, "lowerBoundsMap", 0), "lowerBoundsGroups");
    Values uppers = build_grouped_bounds(op, EXPR_MIN, upper_exprs, "upperBoundsGroups");
    Nest nest = {.at = builder_before(op)};
    Values steps = build_indices(nest.at, constant_exprs(attr_ints(op_attr(op, "steps"))));
    Ints kinds = attr_ints(op_attr(op, "reductions"));
    for (int i = 0; i < kinds.count; i++)
        PUSH(nest.carried, build_reduction_start(nest.at, kinds.at[i], result(op, i)->type));

    Values indices = {0};
    for (int i = 0; i < steps.count; i++) {
        Op *loop = nest_loop(&nest, lowers.at[i], uppers.at[i], steps.at[i]);
        PUSH(indices, named(for_index(loop), op_body(op)->arguments.at[i]->name));
    }
    Values yielded = inline_block(op_body(op), indices, nest.at);
    for (int i = 0; i < kinds.count; i++)
        yielded.at[i] = build_update(nest.at, kinds.at[i], nest.carried.at[i], yielded.at[i]);
    replace_op(op, close_nest(&nest, yielded));
}

void expand_affine_if(Op *op)
{
    Builder *at = builder_before(op);
    Exprs constraints = applied(op, "condition", 0);
    Value *zero = build_index_constant(at, 0), *condition = NULL;
    for (int i = 0; i < constraints.count; i++) {
        bool is_equality = i < 64 && op_attr(op, "condition")->bits >> i & 1;
        Value *side = build_index(at, constraints.at[i]);
        Value *holds = build_cmpi(at, is_equality ? CMPI_EQ : CMPI_SGE, side, zero);
        condition = build_both(at, condition, holds);
    }
    if (!condition)
        condition = build_constant(at, bool_attr(true));
    Op *branch = build(at, SCF_IF, VALUES(condition), types_of(op_results(op)), NULL);
    for (int i = 0; i < 2; i++)
        if (op->regions[i].first)
            move_body(op->regions[i].first, region_add_block(&branch->regions[i], NO_TYPES),
                      op->location);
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
    Values indices = build_indices(at, applied(op, "map", operands.count));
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
    Value *updated = build_update(at, attr_int(op_attr(op, "kind")), old, operand(op, 0));
    build_store(at, updated, operand(op, 1), indices);
    replace_op(op, VALUES(old));
}
