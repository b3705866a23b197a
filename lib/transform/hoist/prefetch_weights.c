/*
 * A block of weights is read once from memory and then many times from cache, so its first reader
 * waits and the others leave the bus idle. They fetch the next block instead, a little each trip.
 */
#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/hoist/sweep.h"

enum { MOST_BLOCKS_IN_L2 = 128 }; /* the hardware runs ahead of smaller ones by itself */

/* Each loop must go on where the loops inside it ended. */
static bool extend_block(Sweep *sweep, Op *loop)
{
    Expr *index = expr_value(for_index(loop)), *lower = index_of(for_lower(loop));
    Expr *first = expr_replace(sweep->start, index, lower);
    Expr *second = expr_replace(sweep->start, index, expr_add(lower, index_of(for_step(loop))));
    Expr *stride = expr_sub(second, first);
    if (!expr_is_constant(stride) || stride->number <= 0 ||
        (sweep->size && stride->number != sweep->size))
        return false;
    sweep->start = first;
    sweep->size = ints_product(INTS(stride->number, static_trips(loop)));
    add_loop(sweep, loop);
    return true;
}

static bool find_sweep(Op *read, Sweep *sweep)
{
    *sweep = sweep_of(read);
    Op *loop = op_parent(read);
    for (; static_trips(loop) && !is_invariant_in(sweep->start, loop); loop = op_parent(loop))
        if (!extend_block(sweep, loop))
            return false;
    int64_t trips_per_block = sweep->trips;
    for (; static_trips(loop) && is_invariant_in(sweep->start, loop); loop = op_parent(loop))
        add_loop(sweep, loop);
    return sweep->size && sweep->trips > trips_per_block && sweep->trips < INT32_MAX;
}

static bool is_worth_fetching(const Target *target, const Sweep *sweep)
{
    Type *type = sweep->tensor->type;
    int64_t bytes = ints_product(INTS(sweep->size, storage_bytes(type->element)));
    return sweep->size <= element_count(type) / 2 && bytes <= target->l2_bytes &&
           bytes >= target->l2_bytes / MOST_BLOCKS_IN_L2;
}

/* How many sweeps from `first` on take turns in one loop, as the peeled blocks of a sum do. */
static int count_turns(Sweeps sweeps, int first)
{
    Op *loop = op_parent(sweeps.at[first].outermost);
    int end = first + 1;
    if (!static_trips(loop))
        return 1;
    for (; end < sweeps.count && is_within(sweeps.at[end].read, loop); end++) {
        const Sweep *sweep = &sweeps.at[end];
        if (op_parent(sweep->outermost) != loop || sweep->outermost == sweep[-1].outermost ||
            !is_available_at(sweep->tensor, loop) ||
            !is_invariant_in(
                expr_replace(sweep->start, expr_value(for_index(loop)), expr_constant(0)), loop))
            return 1;
    }
    return end - first;
}

/* The last one's successor is the first one's next block. */
static void prefetch_in_turns(Map *buffers, const Sweep *turns, int count)
{
    for (int i = 0; i + 1 < count; i++)
        prefetch_block(buffers, &turns[i], &turns[i + 1], turns[i + 1].start, PREFETCH_TO_L2);
    prefetch_block(buffers, &turns[count - 1], turns, expr_plus(turns->start, turns->size),
                   PREFETCH_TO_L2);
}

static Attr *stored_weights(const Value *value)
{
    Attr *constant = is_tensor(value->type) && !value->type->layout ? constant_of(value) : NULL;
    return constant && constant->kind == ATTR_ELEMENTS && constant->count > 1 ? constant : NULL;
}

static int64_t bytes_of_weights(Op *function)
{
    Ops constants = ops_of_kind(function, ARITH_CONSTANT);
    int64_t total = 0;
    for (int i = 0; i < constants.count; i++) {
        Attr *weights = stored_weights(result(constants.at[i], 0));
        total += weights ? (int64_t)weights->count * storage_bytes(weights->type->element) : 0;
    }
    return total;
}

/* In program order, and one to a loop's body. */
static Sweeps find_sweeps(const Target *target, Op *function)
{
    Sweeps sweeps = {0};
    Ops reads = ops_of_kind(function, VECTOR_TRANSFER_READ);
    for (int i = 0; i < reads.count; i++) {
        Op *read = reads.at[i];
        Sweep sweep;
        if ((!sweeps.count || LAST(sweeps).read->block != read->block) &&
            stored_weights(operand(read, 0)) && find_sweep(read, &sweep) &&
            is_worth_fetching(target, &sweep))
            PUSH(sweeps, sweep);
    }
    return sweeps;
}

bool prefetch_weights(const Context *context, Op *function, Diagnostic *why)
{
    if (function->kind != FUNC_FUNC)
        return refuse(why, function, "expected a function, found %s", function->name);
    if (bytes_of_weights(function) <= 4 * context->target->l2_bytes)
        return refuse(why, function, "its constants are small enough to stay in cache");
    Sweeps sweeps = find_sweeps(context->target, function);
    Map buffers = {0};
    for (int i = 0, count; i < sweeps.count; i += count) {
        count = count_turns(sweeps, i);
        prefetch_in_turns(&buffers, &sweeps.at[i], count);
    }
    return sweeps.count ||
           refuse(why, function, "no loop reads a constant in blocks that it then reuses");
}
