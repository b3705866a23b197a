/*
 * MLIR's rules for the operands of affine ops. A symbol is fixed while its function runs; a dim may
 * also follow the index of an affine loop. Nothing here needs these rules, but mlir-opt does.
 */
#include "dialect/affine/hooks.h"

/* In order: an op is as bad as its worst operand. */
typedef enum { SYMBOL, DIM, UNDECIDED, NEITHER } Role;

/* How many definitions one question may visit. A bound keeps verification linear. */
enum { MOST_VISITS = 64 };

static bool is_affine_arithmetic(const Op *op)
{
    return op->kind == AFFINE_APPLY || op->kind == AFFINE_LINEARIZE_INDEX ||
           op->kind == AFFINE_DELINEARIZE_INDEX;
}

static Role role_of(const Value *value, int *visits)
{
    const Op *owner = block_owner(value_block(value)), *op = value->op;
    if (!is_index(value->type))
        return NEITHER;
    if (has_trait(owner, ISOLATED))
        return SYMBOL;
    if (!op)
        return owner->kind == AFFINE_FOR || owner->kind == AFFINE_PARALLEL ? DIM : NEITHER;
    if (op->kind == MEMREF_DIM || op->kind == TENSOR_DIM || op->num_regions)
        return UNDECIDED;
    Role worst = has_trait(op, PURE) ? SYMBOL : NEITHER;
    for (int i = 0; i < op->num_operands && worst != NEITHER; i++) {
        if (++*visits > MOST_VISITS)
            return UNDECIDED;
        Role role = role_of(operand(op, i), visits);
        if (role == DIM && !is_affine_arithmetic(op))
            role = NEITHER;
        worst = role > worst ? role : worst;
    }
    return worst;
}

bool may_be_affine_dim(const Value *value)
{
    return role_of(value, &(int){0}) != NEITHER;
}

bool may_be_affine_symbol(const Value *value)
{
    Role role = role_of(value, &(int){0});
    return role == SYMBOL || role == UNDECIDED;
}

bool is_affine_dim_only(const Value *value)
{
    return role_of(value, &(int){0}) == DIM;
}
