#include "analysis/iteration.h"

#include "dialect/arith/combiner.h"

Exprs loop_extents(const Structured *s)
{
    Exprs extents = ZEROED(Exprs, s->num_loops);
    for (int i = s->maps.count - 1; i >= 0; i--)
        for (int dim = 0; dim < s->maps.at[i]->count; dim++) {
            Expr *loop = s->maps.at[i]->results[dim];
            if (loop->kind != EXPR_DIM)
                continue;
            Expr **known = &extents.at[loop->number], *extent = extent_of(operand(s->op, i), dim);
            if (!*known || (expr_is_constant(extent) && !expr_is_constant(*known)))
                *known = extent;
        }
    return extents;
}

LoopSet loops_in(Expr *expr)
{
    if (expr->lhs)
        return loops_in(expr->lhs) | loops_in(expr->rhs);
    return expr->kind == EXPR_DIM ? loop_bit(expr->number) : 0;
}

LoopSet loops_of_operand(const Structured *s, int index)
{
    LoopSet loops = 0;
    for (int dim = 0; dim < s->maps.at[index]->count; dim++)
        loops |= loops_in(s->maps.at[index]->results[dim]);
    return loops;
}

/* The loops that an element's position tells: those that alone, and linearly, index some dim. */
static LoopSet loops_told_apart(AffineMap *map)
{
    LoopSet loops = 0;
    for (int dim = 0; dim < map->count; dim++) {
        Expr *position = map->results[dim];
        Sum sum = position->lhs ? sum_of(position) : (Sum){0};
        if (!position->lhs || (sum.terms.count == 1 && sum.terms.at[0].atom->kind == EXPR_DIM))
            loops |= loops_in(position->lhs ? sum.terms.at[0].atom : position);
    }
    return loops;
}

LoopSet sequential_loops(const Structured *s)
{
    LoopSet all = loop_bit(s->num_loops) - 1, loops = 0;
    for (int i = s->num_inputs; i < s->maps.count; i++)
        loops |= all & ~loops_told_apart(s->maps.at[i]);
    return loops;
}

bool is_elementwise(const Structured *s)
{
    for (int i = s->num_inputs; i < s->maps.count; i++)
        if (!map_is_permutation(s->maps.at[i]))
            return false;
    return s->num_inits > 0;
}

Op *combiner_of(const Structured *s, int init)
{
    Value *accumulator = s->body->arguments.at[s->num_inputs + init],
          *yielded = operand(s->body->last, init);
    Op *combiner = yielded->op;
    bool combines = combiner && has_one_use(accumulator) && accumulator->uses->user == combiner &&
                    has_one_use(yielded) && combiner_word((OpKind)combiner->kind);
    return combines ? combiner : NULL;
}

Value *contribution_of(const Structured *s, int init)
{
    Op *combiner = combiner_of(s, init);
    return operand(combiner, operand(combiner, 0) == s->body->arguments.at[s->num_inputs + init]);
}

static void collect_index_ops(const Block *block, Ops *found)
{
    FOR_OPS (op, block) {
        if (op->kind == LINALG_INDEX)
            PUSH(*found, op);
        for (int i = 0; i < op->num_regions && !has_trait(op, STRUCTURED); i++)
            FOR_BLOCKS (inner, &op->regions[i])
                collect_index_ops(inner, found);
    }
}

Ops index_ops_of(const Structured *s)
{
    Ops found = {0};
    collect_index_ops(s->body, &found);
    return found;
}

int64_t points_along(Ints extents, LoopSet loops)
{
    int64_t points = 1;
    for (int loop = 0; loop < extents.count; loop++)
        if (has_loop(loops, loop))
            points = ints_product(INTS(points, extents.at[loop]));
    return points;
}
