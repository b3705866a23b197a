/* Before the cut to registers, named stages rewrite the ops that have no rule for their pieces. */
#include "transform/lower_vector/pieces.h"
#include "transform/lower_vector/stages/parts.h"

/* With more rows than this, a transfer that may overrun is left to the emitter's loops. */
enum { MAX_GUARDS = 32 };

static const Strategies unrolled = {.max_rank = 1, .full_unroll = true, .lower_tensors = true};

/* It cannot be cut as it is, but some dim of it runs along the rows of the base. */
static bool is_odd_transfer(const Op *op)
{
    if (!is_transfer(op))
        return false;
    Transfer transfer = transfer_of(op);
    return transfer.type->rank > 1 && !can_split_transfer(op) &&
           map_find_dim(transfer.map, transfer.indices.count - 1) >= 0 &&
           has_dense_rows(transfer.base);
}

static void unmask(const Context *context, Op *op)
{
    if (op->kind == VECTOR_MASK)
        rewrite_by_stage(context, &mask_stage, &unrolled, op);
}

static void rewrite_odd_op(const Context *context, Op *op)
{
    if (op->kind == VECTOR_SCAN)
        rewrite_by_stage(context, &scan_stage, &unrolled, op);
    else if (op->kind == VECTOR_CONTRACT && can_widen_factors(op))
        widen_factors(op);
    else if (is_odd_transfer(op) && permutation_maps_stage.is_for(op))
        rewrite_by_stage(context, &permutation_maps_stage, &unrolled, op);
}

static void guard_rows(const Context *context, Op *op)
{
    if (!is_odd_transfer(op))
        return;
    Type *type = transfer_of(op).type;
    if (element_count(type) / type->shape[type->rank - 1] <= MAX_GUARDS)
        apply_stage(context, &to_scf_stage, &unrolled, op, &(Diagnostic){0});
}

void remove_odd_ops(const Context *context, Op *function)
{
    static void (*const passes[])(const Context *, Op *) = {unmask, rewrite_odd_op, guard_rows};
    for (int pass = 0; pass < COUNT_OF(passes); pass++) {
        Ops ops = ops_within(function);
        for (int i = 0; i < ops.count; i++)
            if (!is_erased(ops.at[i]))
                passes[pass](context, ops.at[i]);
    }
}
