#include "analysis/groups.h"

#include "dialect/arith/build.h"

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

bool is_read(const Value *value)
{
    FOR_USES (use, value)
        if (use->user->kind != TENSOR_DIM)
            return true;
    return false;
}

bool is_reshape(const Op *op)
{
    return op->kind == TENSOR_EXPAND_SHAPE || op->kind == TENSOR_COLLAPSE_SHAPE;
}

bool ends_tiles(const Op *op)
{
    return op->kind == SCF_FOR || op->kind == SCF_FORALL || op->kind == TENSOR_INSERT_SLICE;
}

bool is_indexed_plainly(const Structured *s, int index)
{
    AffineMap *map = s->maps.at[index];
    for (int dim = 0; dim < map->count; dim++) {
        Expr *position = map->results[dim];
        if (position->kind == EXPR_DIM
                ? map_find_dim(map, (int)position->number) != dim
                : !expr_is(position, 0) || operand(s->op, index)->type->shape[dim] != 1)
            return false;
    }
    return true;
}

bool is_product(const Structured *s)
{
    LoopSet sequential = sequential_loops(s), all = loop_bit(s->num_loops) - 1;
    int factors = 0;
    bool reuses = false;
    for (int i = 0; i < s->num_inputs; i++) {
        LoopSet loops = loops_of_operand(s, i);
        if (!reads_operand(s, i) || !(loops & sequential))
            continue;
        factors++;
        reuses |= (loops | sequential) != all;
    }
    return factors >= 2 && reuses;
}

LoopSet batch_loops(const Structured *s)
{
    LoopSet loops = ~sequential_loops(s);
    for (int i = 0; i < s->maps.count; i++)
        loops &= loops_of_operand(s, i);
    return loops;
}

/* It is elementwise, and reads no init and no operand of `rank` or more dims. */
static bool reads_below_rank(const Structured *s, int rank)
{
    for (int i = 0; i < s->maps.count; i++)
        if (reads_operand(s, i) && is_shaped(operand(s->op, i)->type) &&
            (i >= s->num_inputs || s->maps.at[i]->count >= rank))
            return false;
    return is_elementwise(s);
}

bool is_fill(const Structured *s)
{
    return reads_below_rank(s, 0) && !index_ops_of(s).count;
}

bool is_broadcast(const Structured *s)
{
    return is_fill(s) || (s->body->first == s->body->last && reads_below_rank(s, s->num_loops));
}

Value *transposed_constant(const Structured *s)
{
    if (s->num_inputs != 1 || s->num_inits != 1 || !s->op->num_results || !is_elementwise(s) ||
        !map_is_permutation(s->maps.at[0]) || s->body->first != s->body->last ||
        operand(s->body->last, 0) != s->body->arguments.at[0])
        return NULL;
    Value *source = operand(s->op, 0);
    if (source->op && is_reshape(source->op))
        source = operand(source->op, 0);
    Attr *constant = constant_of(source);
    return constant && constant->kind == ATTR_ELEMENTS && constant->data ? source : NULL;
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

static bool is_epilogue(Op *op, int *fuel);

static bool is_epilogue_by(Op *op, int index, int *fuel)
{
    Value *value = operand(op, index);
    Op *producer = value->op;
    if (producer && is_reshape(producer) && sole_user(value))
        producer = operand(producer, 0)->op;
    if (!producer || producer->block != op->block || !follows_elementwise(op, value))
        return false;
    if (!has_trait(producer, STRUCTURED))
        return ends_tiles(producer);
    Structured s = structured_of(producer);
    return !is_elementwise(&s) || is_epilogue(producer, fuel);
}

static bool is_epilogue(Op *op, int *fuel)
{
    for (int i = 0; i < op->num_operands && --*fuel > 0; i++)
        if (is_epilogue_by(op, i, fuel))
            return true;
    return false;
}

bool follows_anchor(Op *op)
{
    return is_epilogue(op, &(int){4 * MAX_CHAIN});
}

bool follows_anchor_by(Op *op, int index)
{
    return is_epilogue_by(op, index, &(int){4 * MAX_CHAIN});
}

/* It only makes an init, or feeds one elementwise op. */
static bool is_prologue(Op *op)
{
    if (op->num_results != 1)
        return false;
    Value *value = result(op, 0);
    bool only_inits = true, is_updated = false;
    FOR_USES (use, value) {
        Op *user = use->user;
        bool updates =
            user->kind == SCF_FOR || user->kind == SCF_FORALL ||
            (user->kind == TENSOR_INSERT_SLICE && use_index(use) == 1) ||
            (has_trait(user, STRUCTURED) && use_index(use) >= structured_of(user).num_inputs);
        is_updated |= updates;
        only_inits &= updates || user->kind == TENSOR_DIM || user->kind == TENSOR_EXTRACT_SLICE;
    }
    return (only_inits && is_updated) || follows_elementwise(sole_user(value), value);
}

/* It copies windows for one op that reads them collapsed, and is best done tile by tile of that. */
static bool gathers_windows(const Structured *s)
{
    Op *collapse = s->op->num_results == 1 ? sole_user(result(s->op, 0)) : NULL;
    if (!collapse || collapse->kind != TENSOR_COLLAPSE_SHAPE || s->num_inputs != 1 ||
        s->body->first != s->body->last || map_is_projected_permutation(s->maps.at[0]))
        return false;
    Op *user = sole_user(result(collapse, 0));
    return user && (has_trait(user, STRUCTURED) || user->kind == TENSOR_EXTRACT_SLICE);
}

bool is_anchor(Op *op)
{
    Structured s = structured_of(op);
    return !is_elementwise(&s) || (!is_prologue(op) && !follows_anchor(op) &&
                                   !transposed_constant(&s) && !gathers_windows(&s));
}
