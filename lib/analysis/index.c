#include "analysis/index.h"

#include "analysis/slice.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "dialect/scf/syntax.h"
#include "dialect/tensor/shape.h"

/* Looking through stops at these, which keeps each query cheap on any input. */
enum { MAX_DEPTH = 12, MAX_SIZE = 96, MAX_VISITS = 2000 };

static int depth, visits;

static bool may_look_further(void)
{
    return depth <= MAX_DEPTH && ++visits <= MAX_VISITS;
}

static void enter(void)
{
    if (!depth++)
        visits = 0;
}

static Expr *leave(Expr *found, Expr *leaf)
{
    depth--;
    return found && found->size <= MAX_SIZE ? found : leaf;
}

static Expr *affine_result(const Op *op)
{
    Exprs results = map_apply(op_attr(op, "map")->map, indices_of(op_operands(op)));
    Expr *found = results.at[0];
    for (int i = 1; i < results.count; i++)
        found = expr_binary(op->kind == AFFINE_MIN ? EXPR_MIN : EXPR_MAX, found, results.at[i]);
    return found;
}

static Expr *arithmetic_result(const Op *op)
{
    Expr *a = index_of(operand(op, 0));
    Expr *b = index_of(operand(op, 1));
    switch (op->kind) {
    case ARITH_ADDI:
        return expr_add(a, b);
    case ARITH_SUBI:
        return expr_sub(a, b);
    case ARITH_MULI:
        return expr_is_constant(a) || expr_is_constant(b) ? expr_mul(a, b) : NULL;
    default:
        return op->kind == ARITH_MINSI ? expr_min(a, b) : expr_max(a, b);
    }
}

static Expr *look_through(const Op *op)
{
    int64_t dim;
    switch (op->kind) {
    case AFFINE_APPLY:
    case AFFINE_MIN:
    case AFFINE_MAX:
        return affine_result(op);
    case ARITH_ADDI:
    case ARITH_SUBI:
    case ARITH_MULI:
    case ARITH_MINSI:
    case ARITH_MAXSI:
        return arithmetic_result(op);
    case TENSOR_DIM:
    case MEMREF_DIM:
        if (is_constant_int(operand(op, 1), &dim) && dim >= 0 && dim < operand(op, 0)->type->rank)
            return extent_of(operand(op, 0), (int)dim);
        return NULL;
    default:
        return NULL;
    }
}

Expr *index_of(Value *value)
{
    int64_t number;
    if (is_constant_int(value, &number))
        return expr_constant(
            bits_to_int(value->type, (Bits)number & bits_from_int(value->type, -1)));
    enter();
    bool looks = value->op && is_index(value->type) && may_look_further();
    return leave(looks ? look_through(value->op) : NULL, expr_value(value));
}

Exprs indices_of(Values values)
{
    Exprs exprs = ZEROED(Exprs, values.count);
    for (int i = 0; i < values.count; i++)
        exprs.at[i] = index_of(values.at[i]);
    return exprs;
}

Value *destination_of(const Value *value)
{
    Op *op = value->op;
    if (!op || !is_tensor(value->type))
        return NULL;
    if (has_trait(op, STRUCTURED) || op->kind == SCF_FORALL)
        return operand(op, op->num_operands - op->num_results + value->index);
    switch (op->kind) {
    case TENSOR_INSERT:
    case TENSOR_INSERT_SLICE:
    case VECTOR_TRANSFER_WRITE:
    case LINALG_PACK:
    case LINALG_UNPACK:
    case LINALG_SOFTMAX:
    case BUFFERIZATION_MATERIALIZE_IN_DESTINATION:
    case LINALG_WINOGRAD_FILTER:
    case LINALG_WINOGRAD_INPUT:
    case LINALG_WINOGRAD_OUTPUT:
        return operand(op, 1);
    default:
        return NULL;
    }
}

Value *earlier_version(const Value *value)
{
    Op *owner = value->op ? value->op : block_owner(value->block);
    if (owner->kind == SCF_FOR)
        return for_init(owner, value->op ? value->index : value->index - 1);
    if (owner->kind == SCF_FORALL && !value->op)
        return operand(owner, owner->num_operands - value->block->arguments.count + value->index);
    if (owner->kind == TENSOR_CAST || owner->kind == MEMREF_CAST)
        return operand(owner, 0)->type->rank == value->type->rank ? operand(owner, 0) : NULL;
    return destination_of(value);
}

bool has_extents_of(Value *value, Value *other)
{
    for (int dim = 0; value->type->rank == other->type->rank && dim < value->type->rank; dim++)
        if (extent_of(value, dim) != extent_of(other, dim))
            return false;
    return value->type->rank == other->type->rank;
}

/* The loop only updates this tensor, so its sizes are those of the init. */
static bool keeps_shape(const Op *loop, int index)
{
    Op *yield = op_body(loop)->last;
    if (!yield || yield->kind != SCF_YIELD || yield->num_operands != loop->num_results)
        return false;
    Value *value = operand(yield, index);
    while (value && value != for_carried(loop, index) && may_look_further()) {
        if (defined_by(value, TENSOR_EXTRACT_SLICE))
            return has_extents_of(value, for_init(loop, index));
        Op *inner = defined_by(value, SCF_FOR);
        value = !inner                             ? destination_of(value)
                : keeps_shape(inner, value->index) ? for_init(inner, value->index)
                                                   : NULL;
    }
    return value == for_carried(loop, index);
}

/* An earlier value of the same shape, or NULL. */
static Value *same_shape_as(const Value *value)
{
    Op *op = value->op, *loop = op ? defined_by(value, SCF_FOR) : loop_of_carried(value);
    if (loop) {
        int index = op ? value->index : value->index - 1;
        return keeps_shape(loop, index) ? for_init(loop, index) : NULL;
    }
    Op *owner = op ? NULL : block_owner(value->block);
    if (owner && owner->kind == SCF_FORALL)
        return operand(owner, owner->num_operands - value->block->arguments.count + value->index);
    if (op &&
        (op->kind == TENSOR_CAST || op->kind == MEMREF_CAST || op->kind == BUFFERIZATION_TO_TENSOR))
        return operand(op, 0)->type->rank == value->type->rank ? operand(op, 0) : NULL;
    return destination_of(value);
}

/* Entry `dim` of a list of constants whose DYNAMIC entries are the operands from `first` on. */
static Expr *mixed_entry(const Op *op, Ints list, int first, int dim)
{
    if (list.at[dim] != DYNAMIC)
        return expr_constant(list.at[dim]);
    for (int i = 0; i < dim; i++)
        first += list.at[i] == DYNAMIC;
    return index_of(operand(op, first));
}

static Expr *padded_extent(const Op *pad, int dim)
{
    Expr *low = mixed_entry(pad, attr_ints(op_attr(pad, "static_low")), 1, dim);
    Expr *high =
        mixed_entry(pad, attr_ints(op_attr(pad, "static_high")), segment_start(pad, 2), dim);
    return expr_add(extent_of(operand(pad, 0), dim), expr_add(low, high));
}

static Expr *collapsed_extent(const Op *collapse, int dim)
{
    Ints group = reassociation_of(collapse).at[dim];
    Expr *product = expr_constant(1);
    for (int i = 0; i < group.count; i++)
        product = expr_mul(product, extent_of(operand(collapse, 0), (int)group.at[i]));
    return product;
}

static Expr *decided_extent(const Op *op, int dim)
{
    switch (op->kind) {
    case TENSOR_EMPTY:
    case TENSOR_GENERATE:
    case MEMREF_ALLOC:
    case MEMREF_ALLOCA:
        return mixed_entry(op, shape_of(result(op, 0)->type), 0, dim);
    case TENSOR_EXPAND_SHAPE:
    case MEMREF_EXPAND_SHAPE:
        return mixed_entry(op, attr_ints(op_attr(op, "static_output_shape")), 1, dim);
    case TENSOR_EXTRACT_SLICE:
    case MEMREF_SUBVIEW:
        return mixed_entry(op, attr_ints(op_attr(op, "static_sizes")), segment_start(op, 2),
                           (int)kept_dims(op).at[dim]);
    case MEMREF_REINTERPRET_CAST:
        return mixed_entry(op, attr_ints(op_attr(op, "static_sizes")), segment_start(op, 2), dim);
    case MEMREF_VIEW:
        return mixed_entry(op, shape_of(result(op, 0)->type), 2, dim);
    case TENSOR_COLLAPSE_SHAPE:
    case MEMREF_COLLAPSE_SHAPE:
        return collapsed_extent(op, dim);
    case TENSOR_PAD:
        return padded_extent(op, dim);
    default:
        return NULL;
    }
}

Expr *extent_of(Value *shaped, int dim)
{
    enter();
    for (Value *earlier; shaped->type->shape[dim] == DYNAMIC && may_look_further() &&
                         (earlier = same_shape_as(shaped));)
        shaped = earlier;
    if (shaped->type->shape[dim] != DYNAMIC)
        return leave(NULL, expr_constant(shaped->type->shape[dim]));
    bool looks = shaped->op && may_look_further();
    return leave(looks ? decided_extent(shaped->op, dim) : NULL, expr_extent(shaped, dim));
}

Exprs extents_of(Value *shaped)
{
    Exprs extents = ZEROED(Exprs, shaped->type->rank);
    for (int i = 0; i < extents.count; i++)
        extents.at[i] = extent_of(shaped, i);
    return extents;
}

static Expr *refresh_leaf(Expr *leaf, void *unused)
{
    (void)unused;
    if (leaf->kind == EXPR_EXTENT)
        return extent_of(leaf->value, (int)leaf->number);
    return leaf->value ? index_of(leaf->value) : leaf;
}

Expr *index_refresh(Expr *expr)
{
    return expr_map_leaves(expr, refresh_leaf, NULL);
}

Ints static_values(Exprs exprs)
{
    Ints values = ZEROED(Ints, exprs.count);
    for (int i = 0; i < exprs.count; i++)
        values.at[i] = expr_is_constant(exprs.at[i]) ? exprs.at[i]->number : DYNAMIC;
    return values;
}

bool is_invariant_in(Expr *expr, const Op *op)
{
    if (expr->lhs)
        return is_invariant_in(expr->lhs, op) && is_invariant_in(expr->rhs, op);
    return !expr->value || !is_defined_inside(expr->value, op);
}

Exprs mixed_list(const Op *op, const char *attribute, int first)
{
    Ints list = attr_ints(op_attr(op, attribute));
    Exprs exprs = ZEROED(Exprs, list.count);
    for (int i = 0; i < list.count; i++)
        exprs.at[i] = mixed_entry(op, list, first, i);
    return exprs;
}

/* `which` is 0 for the lower bound, 1 for the upper and 2 for the step. */
static Expr *loop_bound(const Op *loop, int which, int dim)
{
    if (loop->kind == SCF_FOR)
        return index_of(operand(loop, which));
    int first = segment_start(loop, which);
    if (loop->kind == SCF_PARALLEL)
        return index_of(operand(loop, first + dim));
    return mixed_entry(loop, attr_ints(op_attr(loop, forall_bounds[which].attribute)), first, dim);
}

bool range_of_index(const Value *value, IndexRange *range)
{
    Op *loop = value->block && is_index(value->type) ? block_owner(value->block) : NULL;
    if (!loop || !(loop->kind == SCF_FOR ? !value->index && !op_attr(loop, "unsignedCmp")
                                         : loop->kind == SCF_FORALL || loop->kind == SCF_PARALLEL))
        return false;
    range->lower = loop_bound(loop, 0, value->index);
    range->upper = loop_bound(loop, 1, value->index);
    range->step = loop_bound(loop, 2, value->index);
    return true;
}
