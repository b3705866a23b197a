/*
 * A structured op becomes a nest of loops. Where the innermost loops stay on one element of each
 * output, they carry it:
 *
 *   for i, j                            for i, j
 *     for k                       =>      c[i][j] = for k carrying acc = c[i][j]
 *       c[i][j] += a[i][k] * b[j][k]                  acc + a[i][k] * b[j][k]
 */
#include "transform/lower_loops/lower_loops.h"

#include "analysis/iteration.h"
#include "dialect/arith/build.h"
#include "transform/common/build_index.h"
#include "transform/lower_loops/loop_order.h"
#include "transform/lower_loops/nest.h"

/* Opens `loops` in this order, and records their indices in `position`. */
static Nest open_loops(Builder *at, Exprs extents, Ints loops, Exprs position, Values inits)
{
    Exprs sizes = ZEROED(Exprs, loops.count);
    for (int i = 0; i < loops.count; i++)
        sizes.at[i] = extents.at[loops.at[i]];
    Nest nest = open_nest(at, sizes, loops, inits);
    for (int i = 0; i < loops.count; i++)
        position.at[loops.at[i]] = nest.position.at[i];
    return nest;
}

static Value *load_operand(Builder *at, const Structured *s, int index, Exprs position)
{
    Value *source = operand(s->op, index);
    if (source->type == s->body->arguments.at[index]->type)
        return source;
    Values indices = build_indices(at, map_apply(s->maps.at[index], position));
    return named(build_load(at, source, indices), s->body->arguments.at[index]->name);
}

static void store_outputs(Builder *at, const Structured *s, Values elements, Exprs position)
{
    for (int i = 0; i < s->num_inits; i++) {
        Values indices = build_indices(at, map_apply(s->maps.at[s->num_inputs + i], position));
        build_store(at, elements.at[i], structured_init(s, i), indices);
    }
}

/* `outputs` are the current elements of the outputs, or empty to load them. */
static Values build_body(Builder *at, const Structured *s, Exprs position, Values outputs)
{
    Map mapping = {0};
    for (int i = 0; i < s->maps.count; i++) {
        bool is_carried = outputs.count && i >= s->num_inputs;
        if (reads_operand(s, i))
            map_put(&mapping, s->body->arguments.at[i],
                    is_carried ? outputs.at[i - s->num_inputs] : load_operand(at, s, i, position));
    }
    for (const Op *op = s->body->first; op != s->body->last; op = op->next) {
        if (op->kind == LINALG_INDEX)
            map_put(&mapping, result(op, 0),
                    build_index(at, position.at[attr_int(op_attr(op, "dim"))]));
        else
            build_clone(at, op, &mapping)->location = op->location ? op->location : at->location;
    }
    Values yielded = op_operands(s->body->last);
    for (int i = 0; i < yielded.count; i++)
        yielded.at[i] = mapped(&mapping, yielded.at[i]);
    return yielded;
}

static Ops lower_structured(Op *op)
{
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s), position = constant_exprs(ints_iota(s.num_loops));
    LoopOrder order = choose_loop_order(&s, extents);
    Ints outer_loops = {order.loops.at, s.num_loops - order.accumulating, 0};
    Ints inner_loops = {order.loops.at + outer_loops.count, order.accumulating, 0};

    Nest outer = open_loops(builder_before(op), extents, outer_loops, position, NO_VALUES);
    Values outputs = {0};
    for (int i = 0; order.accumulating && i < s.num_inits; i++)
        PUSH(outputs, named(load_operand(outer.at, &s, s.num_inputs + i, position), "acc"));
    Nest inner = open_loops(outer.at, extents, inner_loops, position, outputs);
    outputs = close_nest(&inner, build_body(inner.at, &s, position, inner.carried));
    store_outputs(outer.at, &s, outputs, position);
    close_nest(&outer, NO_VALUES);
    erase_op(op);
    PUSH_ALL(outer.loops, inner.loops);
    return outer.loops;
}

bool can_lower_to_loops(const Op *op)
{
    if (op->kind == MEMREF_COPY)
        return operand(op, 0)->type->rank != UNRANKED && operand(op, 1)->type->rank != UNRANKED;
    return has_trait(op, STRUCTURED) && !op->num_results;
}

Ops lower_op_to_loops(Op *op)
{
    if (op->kind != MEMREF_COPY)
        return lower_structured(op);
    build_copy(builder_before(op), operand(op, 0), operand(op, 1));
    Op *copy = op->previous;
    erase_op(op);
    return lower_structured(copy);
}

/* Backwards, so that an op in another's body is lowered before that body is copied. */
void lower_to_loops(Op *function)
{
    Ops ops = ops_within(function);
    for (int i = ops.count - 1; i >= 0; i--)
        if (can_lower_to_loops(ops.at[i]))
            lower_op_to_loops(ops.at[i]);
}
