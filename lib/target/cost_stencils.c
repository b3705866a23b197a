/*
 * A stencil over what another op makes is cut into bands of rows, and each band computes the rows
 * that it reads. A few are computed twice, and none goes to memory.
 */
#include "analysis/groups.h"
#include "support/integer.h"
#include "target/cost.h"

enum { MAX_STAGES = 16, MIN_ROWS = 16 };

static Value *unsliced(Value *value)
{
    return defined_by(value, TENSOR_EXTRACT_SLICE) ? operand(value->op, 0) : value;
}

/* Each use is by `user`, perhaps through a slice. */
static bool serves_only(const Value *value, const Op *user)
{
    FOR_USES (use, value)
        if (use->user != user && use->user->kind != TENSOR_DIM &&
            (use->user->kind != TENSOR_EXTRACT_SLICE || sole_user(result(use->user, 0)) != user))
            return false;
    return true;
}

typedef struct {
    const Target *target;
    FpMode fp;
    int count;
    bool has_halo;
} Stages;

/* False if the op or one of its producers is costly to repeat, or has other users. */
static bool add_stage(Stages *stages, Op *op)
{
    Structured s = structured_of(op);
    if (++stages->count > MAX_STAGES || op->num_results != 1 ||
        !has_static_shape(result(op, 0)->type) ||
        plan_vectors(stages->target, stages->fp, op).has_reuse)
        return false;
    for (int i = 0; i < op->num_operands; i++) {
        Value *value = unsliced(operand(op, i));
        Op *producer = value->op;
        bool is_repeated = false;
        for (int j = 0; j < i; j++)
            is_repeated |= unsliced(operand(op, j)) == value;
        if (!producer || !is_tensor(value->type) || producer->kind == TENSOR_EMPTY ||
            producer->kind == ARITH_CONSTANT || producer->kind == BUFFERIZATION_TO_TENSOR ||
            fill_value_of(value))
            continue;
        if (!has_trait(producer, STRUCTURED) || producer->block != op->block ||
            !serves_only(value, op) || (!is_repeated && !add_stage(stages, producer)))
            return false;
        stages->has_halo |=
            (is_repeated && value != operand(op, i)) || !map_is_projected_permutation(s.maps.at[i]);
    }
    return true;
}

bool plan_bands(const Target *target, FpMode fp, Op *last, Ints *sizes)
{
    Stages stages = {target, fp, 0, false};
    if (enclosing(last, SCF_FOR) || !add_stage(&stages, last) || !stages.has_halo)
        return false;
    Structured s = structured_of(last);
    Type *type = result(last, 0)->type;
    Ints loops = map_dims(s.maps.at[s.num_inputs]);
    int64_t bytes = element_count(type) * storage_bytes(type->element), room = target->l2_bytes / 8;
    if (type->rank < 2 || bytes <= packing_budget(target) / 2 || ints_find(loops, -1) >= 0)
        return false;
    int dim = 0;
    while (dim < type->rank - 2 && type->shape[dim] < MIN_ROWS)
        dim++;

    int64_t rows =
        even_block(type->shape[dim], max_int(room / (bytes / type->shape[dim]), MIN_ROWS), 1);
    *sizes = ints_filled(s.num_loops, 0);
    sizes->at[loops.at[dim]] = rows;
    return rows < type->shape[dim];
}
