#include "run/demands.h"

#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "ir/capacity.h"
#include "run/functions.h"

typedef struct {
    Map demands, symbols;
    Map calls;        /* function -> Ops */
    Values unsettled; /* their demand has grown since it was passed on */
} Search;

static int64_t tighter(int64_t a, int64_t b)
{
    return !a || (b && b < a) ? b : a;
}

static void demand(Search *search, Value *value, Demand wanted)
{
    Demand *known = map_get(&search->demands, value);
    if (!known) {
        known = NEW(Demand);
        map_put(&search->demands, value, known);
    }
    Demand merged = {known->flags | wanted.flags, tighter(known->limit, wanted.limit)};
    if (merged.flags != known->flags || merged.limit != known->limit) {
        *known = merged;
        PUSH(search->unsettled, value);
    }
}

/* Unit dims are left out: their index is nearly always a constant. */
static int64_t smallest_static_size(const Op *op)
{
    int64_t smallest = 0;
    for (int i = 0; i < op->num_operands; i++) {
        Type *type = operand(op, i)->type;
        for (int dim = 0; dim < type->rank && !is_index(type->element); dim++)
            smallest = tighter(smallest, type->shape[dim] > 1 ? type->shape[dim] : 0);
    }
    return smallest;
}

static Demand demand_on_operand(const Op *op, int index)
{
    Type *element = element_of(operand(op, index)->type);
    switch (op->kind) {
    case MATH_SQRT:
    case MATH_RSQRT:
    case MATH_LOG:
    case MATH_LOG2:
    case MATH_LOG10:
    case MATH_POWF:
        return (Demand){index == 0 ? DEMAND_POSITIVE : 0, 0};
    case ARITH_SHLI:
    case ARITH_SHRSI:
    case ARITH_SHRUI:
    case INDEX_SHL:
    case INDEX_SHRS:
    case INDEX_SHRU:
    case MATH_FPOWI:
    case MATH_IPOWI:
        return index == 1 ? (Demand){DEMAND_POSITION, tighter(element->width, 8)} : (Demand){0};
    case SCF_FOR:
        return (Demand){index == 1           ? DEMAND_COUNT
                        : index == 0         ? DEMAND_POSITION
                        : index < FOR_BOUNDS ? DEMAND_POSITION | DEMAND_POSITIVE
                                             : 0,
                        0};
    case SCF_FORALL:
    case AFFINE_FOR:
    case TENSOR_EMPTY:
    case TENSOR_GENERATE:
    case MEMREF_ALLOC:
    case MEMREF_ALLOCA:
    case VECTOR_CREATE_MASK:
        return (Demand){is_index(element) ? DEMAND_COUNT : 0, 0};
    case VECTOR_GATHER:
    case VECTOR_SCATTER:
        if (index == op->num_operands - 3)
            return (Demand){DEMAND_POSITION, smallest_static_size(op)};
        break;
    default:
        if (has_trait(op, ELEMENTWISE))
            return (Demand){
                has_trait(op, MAY_TRAP) && index == 1 && element->width <= 2 ? DEMAND_POSITIVE : 0,
                0};
    }
    bool addresses = op->num_operands > 1 && !has_trait(op, STRUCTURED | TERMINATOR) &&
                     op->kind != FUNC_CALL &&
                     (is_shaped(operand(op, 0)->type) || is_shaped(operand(op, 1)->type));
    bool is_coordinates =
        (op->kind == TENSOR_GATHER || op->kind == TENSOR_SCATTER) && index == op->num_operands - 1;
    if (is_coordinates || (addresses && is_index(operand(op, index)->type)))
        return (Demand){DEMAND_POSITION, smallest_static_size(op)};
    return (Demand){0};
}

/* A named op's body is shared with others, so what it demands goes straight to the operands. */
static void start_in_named_op(Search *search, Op *op)
{
    FOR_OPS (inner, structured_of(op).body)
        for (int i = 0; i < inner->num_operands; i++)
            if (!operand(inner, i)->op && demand_on_operand(inner, i).flags)
                demand(search, operand(op, operand(inner, i)->index), demand_on_operand(inner, i));
}

static void start_at(Search *search, Op *op)
{
    if (op->kind == FUNC_CALL) {
        Op *callee = lookup_symbol(&search->symbols, op, op_attr(op, "callee"));
        Ops *calls = map_get(&search->calls, callee);
        if (!calls) {
            calls = NEW(Ops);
            map_put(&search->calls, callee, calls);
        }
        PUSH(*calls, op);
    } else if (has_trait(op, STRUCTURED) && !op->num_regions) {
        start_in_named_op(search, op);
    }
    for (int i = 0; i < op->num_operands && i <= 4 * MAX_RANK; i++)
        if (demand_on_operand(op, i).flags)
            demand(search, operand(op, i), demand_on_operand(op, i));
}

/* The result says nothing about the sign or size of the operands. */
static bool absorbs_demands(Op *op)
{
    switch (op->kind) {
    case TENSOR_DIM:
    case MEMREF_DIM:
    case MATH_EXP:
    case MATH_ABSF:
    case ARITH_SUBF:
    case ARITH_CMPI:
    case ARITH_CMPF:
        return true;
    case ARITH_MULF:
        return operand(op, 0) == operand(op, 1);
    default:
        return has_trait(op, STRUCTURED) && structured_of(op).reductions;
    }
}

static Values sources_of_argument(Search *search, const Value *argument)
{
    Op *owner = block_owner(argument->block);
    Values sources = {0};
    if (has_trait(owner, STRUCTURED) && argument->index < owner->num_operands) {
        PUSH(sources, operand(owner, argument->index));
    } else if (loop_of_carried(argument)) {
        PUSH(sources, for_init(owner, argument->index - 1));
    } else if (owner->kind == FUNC_FUNC && argument->block == op_body(owner)) {
        const Ops *calls = map_get(&search->calls, owner);
        for (int i = 0; calls && i < calls->count; i++)
            PUSH(sources, operand(calls->at[i], argument->index));
    }
    return sources;
}

static Values sources_of(Search *search, const Value *value)
{
    if (!value->op)
        return sources_of_argument(search, value);
    if (absorbs_demands(value->op))
        return NO_VALUES;
    if (!value->op->num_regions || value->op->kind == TENSOR_PAD)
        return op_operands(value->op);
    Values sources = {0};
    for (int i = 0; i < value->op->num_regions; i++) {
        const Block *block = value->op->regions[i].last;
        if (block && value->index < block->last->num_operands)
            PUSH(sources, operand(block->last, value->index));
    }
    return sources;
}

Map find_demands(const Op *module)
{
    Search search = {0};
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++)
        start_at(&search, ops.at[i]);
    while (search.unsettled.count) {
        Value *value = search.unsettled.at[--search.unsettled.count];
        Demand wanted = *(Demand *)map_get(&search.demands, value);
        Values sources = sources_of(&search, value);
        for (int i = 0; i < sources.count; i++)
            if (is_float(element_of(sources.at[i]->type)) == is_float(element_of(value->type)))
                demand(&search, sources.at[i], wanted);
    }
    return search.demands;
}
