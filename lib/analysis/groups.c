#include "analysis/groups.h"

#include "dialect/scf/build.h"

/* A longer chain of elementwise ops is cut into several groups. */
enum { MAX_CHAIN = 32 };

Op *sole_user(const Value *value)
{
    Op *user = NULL;
    FOR_USES (use, value) {
        if (use->user->kind == TENSOR_DIM)
            continue;
        if (user && user != use->user)
            return NULL;
        user = use->user;
    }
    return user;
}

bool follows_elementwise(Op *op, const Value *value)
{
    if (!op || !has_trait(op, STRUCTURED) || !op->num_results)
        return false;
    Structured s = structured_of(op);
    AffineMap *map = NULL;
    for (int i = 0; i < op->num_operands; i++) {
        if (operand(op, i) != value)
            continue;
        if (map && map != s.maps.at[i])
            return false;
        map = s.maps.at[i];
    }
    return map && map_is_permutation(map) && is_elementwise(&s) && op->num_results == s.num_inits;
}

/* It reads what a reduction or a loop nest gives, perhaps through other elementwise ops. */
static bool is_epilogue(Op *op, int *fuel)
{
    for (int i = 0; i < op->num_operands && --*fuel > 0; i++) {
        Op *producer = operand(op, i)->op;
        if (!producer || producer->block != op->block || !follows_elementwise(op, operand(op, i)))
            continue;
        if (producer->kind == SCF_FOR || producer->kind == TENSOR_INSERT_SLICE)
            return true;
        if (!has_trait(producer, STRUCTURED))
            continue;
        Structured s = structured_of(producer);
        if (!is_elementwise(&s) || is_epilogue(producer, fuel))
            return true;
    }
    return false;
}

/* It only makes an init, or feeds one elementwise op. */
static bool is_prologue(Op *op)
{
    if (op->num_results != 1)
        return false;
    Value *value = result(op, 0);
    bool only_inits = value->uses != NULL;
    FOR_USES (use, value) {
        Op *user = use->user;
        if (user->kind != TENSOR_DIM)
            only_inits &=
                user->kind == SCF_FOR ||
                (has_trait(user, STRUCTURED) && use_index(use) >= structured_of(user).num_inputs);
    }
    return only_inits || follows_elementwise(sole_user(value), value);
}

bool is_anchor(Op *op)
{
    Structured s = structured_of(op);
    return !is_elementwise(&s) || (!is_prologue(op) && !is_epilogue(op, &(int){4 * MAX_CHAIN}));
}
