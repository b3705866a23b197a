/*
 * A stencil over what another op makes is cut into tiles or bands, each of which computes the
 * rows that it reads. A few are computed twice, and none goes to memory.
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
    Ints shape; /* the largest that a stage has, per dim of the last */
} Stages;

/* False if the op or one of its producers is costly to repeat, or has other users. */
static bool add_stage(Stages *stages, Op *op)
{
    Structured s = structured_of(op);
    if (++stages->count > MAX_STAGES || op->num_results != 1 ||
        !has_static_shape(result(op, 0)->type) ||
        plan_vectors(stages->target, stages->fp, op).has_reuse)
        return false;
    Type *type = result(op, 0)->type;
    for (int dim = 0; dim < stages->shape.count; dim++)
        stages->shape.at[dim] = type->rank == stages->shape.count
                                    ? max_int(stages->shape.at[dim], type->shape[dim])
                                    : INT32_MAX;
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

/* Where the stages differ by a few rows alone, a tile of each fits the registers. */
static bool size_for_registers(const Stages *stages, Type *type, Ints sizes)
{
    enum { VECTORS = 2, SPARE = 4 };
    int row_dim = type->rank - 2;
    int64_t halo = stages->shape.at[row_dim] - type->shape[row_dim];
    int64_t rows = (stages->target->registers - SPARE) / VECTORS - halo;
    int64_t lanes = target_lanes(stages->target, type->element);
    for (int dim = 0; dim < type->rank; dim++)
        if (dim != row_dim && stages->shape.at[dim] != type->shape[dim])
            return false;
    if (rows < 2 * halo || lanes == 1 || type->shape[row_dim] <= rows ||
        type->shape[row_dim + 1] <= VECTORS * lanes)
        return false;
    for (int dim = 0; dim < type->rank; dim++)
        sizes.at[dim] = dim < row_dim ? 1 : dim == row_dim ? rows : VECTORS * lanes;
    return true;
}

static bool size_for_cache(const Target *target, Type *type, Ints sizes)
{
    int64_t bytes = element_count(type) * storage_bytes(type->element);
    int dim = 0;
    while (dim < type->rank - 2 && type->shape[dim] < MIN_ROWS)
        dim++;
    int64_t fitting = target->l2_bytes / 8 / (bytes / type->shape[dim]);
    sizes.at[dim] = even_block(type->shape[dim], max_int(fitting, MIN_ROWS), 1);
    return bytes > packing_budget(target) / 2 && sizes.at[dim] < type->shape[dim];
}

bool plan_bands(const Target *target, FpMode fp, Op *last, Ints *sizes)
{
    if (enclosing(last, SCF_FOR) || last->num_results != 1)
        return false;
    Type *type = result(last, 0)->type;
    Stages stages = {target, fp, .shape = ints_filled(type->rank, 0)};
    if (type->rank < 2 || !add_stage(&stages, last) || !stages.has_halo ||
        element_count(type) <= target->l1_bytes / 2 / storage_bytes(type->element))
        return false;
    Structured s = structured_of(last);
    Ints loops = map_dims(s.maps.at[s.num_inputs]), per_dim = ints_filled(type->rank, 0);
    if (ints_find(loops, -1) >= 0 ||
        !(size_for_registers(&stages, type, per_dim) || size_for_cache(target, type, per_dim)))
        return false;
    *sizes = ints_filled(s.num_loops, 0);
    for (int dim = 0; dim < type->rank; dim++)
        sizes->at[loops.at[dim]] = per_dim.at[dim];
    return true;
}
