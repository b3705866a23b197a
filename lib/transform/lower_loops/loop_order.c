#include "transform/lower_loops/loop_order.h"

#include "analysis/effects.h"

/* What one trip of the innermost loop is taken to cost. */
enum {
    CONTIGUOUS_ACCESS = 1,
    STRIDED_ACCESS = 8,
    DEPENDENT_UPDATE = 2, /* each trip waits for the one before */
    SHORT_LOOP = 16,
    SHORT_EXTENT = 4, /* below this a loop is short */
};

static int num_operands(const Structured *s)
{
    return s->num_inputs + s->num_inits;
}

static bool body_interferes(const Structured *s, Value *output)
{
    for (const Op *op = s->body->first; op; op = op->next)
        if (may_write_memory(op) || may_access(op, output))
            return true;
    return false;
}

/* Each output is reached through its own operand alone. */
static bool has_private_outputs(const Structured *s)
{
    for (int i = s->num_inputs; i < num_operands(s); i++) {
        Value *output = operand(s->op, i);
        if (body_interferes(s, output))
            return false;
        for (int other = 0; other < i; other++)
            if (is_memref(operand(s->op, other)->type) && may_alias(operand(s->op, other), output))
                return false;
    }
    return true;
}

/* DYNAMIC for what is not known, which is taken to be large. */
static Ints strides_of(Type *type)
{
    Ints strides;
    int64_t offset;
    bool is_strided = is_memref(type) && memref_strides(type, &strides, &offset);
    return is_strided ? strides : dense_strides(shape_of(type));
}

/* Two trips of `loop` may update the same element of an output. */
static bool is_ordered(const Structured *s, int loop)
{
    for (int i = s->num_inputs; i < num_operands(s); i++) {
        int dim = map_find_dim(s->maps.at[i], loop);
        if (dim < 0 || strides_of(operand(s->op, i)->type).at[dim] == 0)
            return true;
    }
    return false;
}

static bool moves_an_output(const Structured *s, int loop)
{
    for (int i = s->num_inputs; i < num_operands(s); i++)
        if (map_uses_dim(s->maps.at[i], loop))
            return true;
    return false;
}

static int access_cost(const Structured *s, int index, int loop)
{
    AffineMap *map = s->maps.at[index];
    Ints strides = strides_of(operand(s->op, index)->type);
    int cost = 0;
    for (int dim = 0; dim < map->count; dim++) {
        if (!expr_contains(map->results[dim], expr_dim(loop)))
            continue;
        bool is_minor =
            strides.at[dim] == 1 || (strides.at[dim] == DYNAMIC && dim == map->count - 1);
        cost += is_minor ? CONTIGUOUS_ACCESS : STRIDED_ACCESS;
    }
    return cost;
}

static int innermost_cost(const Structured *s, int loop, Expr *extent)
{
    int cost = is_ordered(s, loop) ? DEPENDENT_UPDATE : 0;
    if (expr_is_constant(extent) && extent->number < SHORT_EXTENT)
        cost += SHORT_LOOP;
    for (int i = 0; i < num_operands(s); i++)
        if (i >= s->num_inputs || reads_operand(s, i))
            cost += access_cost(s, i, loop);
    return cost;
}

/* The ordered loops keep their order, so of them only the last can be innermost. -1 for none. */
static int best_innermost(const Structured *s, Exprs extents)
{
    int best = -1, best_cost = 0;
    bool has_seen_ordered = false;
    for (int loop = s->num_loops - 1; loop >= 0; loop--) {
        if (expr_is(extents.at[loop], 1) || (has_seen_ordered && is_ordered(s, loop)))
            continue;
        has_seen_ordered |= is_ordered(s, loop);
        int cost = innermost_cost(s, loop, extents.at[loop]);
        if (best < 0 || cost < best_cost) {
            best = loop;
            best_cost = cost;
        }
    }
    return best;
}

LoopOrder choose_loop_order(const Structured *s, Exprs extents)
{
    int innermost = s->num_inits && has_private_outputs(s) ? best_innermost(s, extents) : -1;
    if (innermost < 0)
        return (LoopOrder){ints_iota(s->num_loops), 0};
    LoopOrder order = {0};
    for (int loop = 0; loop < s->num_loops; loop++)
        if (loop != innermost)
            PUSH(order.loops, loop);
    PUSH(order.loops, innermost);
    for (int i = s->num_loops - 1; i >= 0 && !moves_an_output(s, (int)order.loops.at[i]); i--)
        order.accumulating++;
    return order;
}
