/*
 * A structured op becomes a nest of loops. Where the innermost loops stay on one element of each
 * output, they carry it:
 *
 *   for i, j                            for i, j
 *     for k                       =>      c[i][j] = for k carrying acc = c[i][j]
 *       c[i][j] += a[i][k] * b[j][k]                  acc + a[i][k] * b[j][k]
 */
#include "transform/lower_loops/lower_loops.h"

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "dialect/arith/build.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/parallel.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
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

/* Opens one scf.parallel over `loops`, and records their indices in `position`. */
static Op *open_parallel(Builder *at, Exprs extents, Ints loops, Exprs position)
{
    Exprs sizes = ZEROED(Exprs, loops.count);
    for (int i = 0; i < loops.count; i++)
        sizes.at[i] = extents.at[loops.at[i]];
    Op *loop = build_parallel(at, constant_exprs(ints_filled(loops.count, 0)), sizes,
                              constant_exprs(ints_filled(loops.count, 1)));
    for (int i = 0; i < loops.count; i++)
        position.at[loops.at[i]] =
            expr_value(named(op_body(loop)->arguments.at[i], loop_index_name(loops.at[i])));
    return loop;
}

/* The loops in `parallel` go outside those of `order`. */
static Ops lower_structured(const Structured *s, Ints parallel, LoopOrder order)
{
    Exprs extents = loop_extents(s), position = constant_exprs(ints_iota(s->num_loops));
    Ints outer_loops = {order.loops.at, order.loops.count - order.accumulating, 0};
    Ints inner_loops = {order.accumulating ? order.loops.at + outer_loops.count : NULL,
                        order.accumulating, 0};
    Builder *at = builder_before(s->op);
    Ops loops = {0};
    if (parallel.count) {
        PUSH(loops, open_parallel(at, extents, parallel, position));
        at = builder_at_end(op_body(loops.at[0]), s->op->location);
    }
    Nest outer = open_loops(at, extents, outer_loops, position, NO_VALUES);
    Values outputs = {0};
    for (int i = 0; order.accumulating && i < s->num_inits; i++)
        PUSH(outputs, named(load_operand(outer.at, s, s->num_inputs + i, position), "acc"));
    Nest inner = open_loops(outer.at, extents, inner_loops, position, outputs);
    outputs = close_nest(&inner, build_body(inner.at, s, position, inner.carried));
    store_outputs(outer.at, s, outputs, position);
    close_nest(&outer, NO_VALUES);
    erase_op(s->op);
    PUSH_ALL(loops, outer.loops);
    PUSH_ALL(loops, inner.loops);
    return loops;
}

/* A memref.copy becomes a linalg.copy. */
static Structured as_structured(Op *op)
{
    if (op->kind != MEMREF_COPY)
        return structured_of(op);
    build_copy(builder_before(op), operand(op, 0), operand(op, 1));
    Op *copy = op->previous;
    erase_op(op);
    return structured_of(copy);
}

bool can_lower_to_loops(const Op *op)
{
    if (op->kind == MEMREF_COPY)
        return operand(op, 0)->type->rank != UNRANKED && operand(op, 1)->type->rank != UNRANKED;
    return has_trait(op, STRUCTURED) && !op->num_results;
}

Ops lower_op_to_loops(Op *op)
{
    Structured s = as_structured(op);
    return lower_structured(&s, (Ints){0}, choose_loop_order(&s, loop_extents(&s)));
}

static bool expect_lowerable(Op *op, LoopType type, Diagnostic *why)
{
    if (op->kind != MEMREF_COPY && !expect_structured(op, why))
        return false;
    if (!can_lower_to_loops(op))
        return refuse(why, op,
                      op->num_results ? "loops need memrefs; run ir-bufferize first"
                                      : "cannot loop over a memref of unknown rank");
    if (type == LOOPS_FOR)
        return true;
    if (op->kind == MEMREF_COPY)
        return !may_alias(operand(op, 0), operand(op, 1)) ||
               refuse(why, op, "its source and target may share memory");
    Structured s = structured_of(op);
    return has_independent_points(&s, why);
}

bool lower_in_order(Op *op, LoopType type, Ops *loops, Diagnostic *why)
{
    if (!expect_lowerable(op, type, why))
        return false;
    const char *tag = tag_of(op);
    lower_to_loops(op);
    Structured s = as_structured(op);
    build_size_checks(s.op);
    Ints parallel = {0}, sequential = {0};
    for (int loop = 0; loop < s.num_loops; loop++)
        if (type == LOOPS_FOR || is_reduction(&s, loop) || has_loop(sequential_loops(&s), loop))
            PUSH(sequential, loop);
        else
            PUSH(parallel, loop);
    *loops = lower_structured(&s, parallel, (LoopOrder){sequential, 0});
    if (loops->count)
        set_tag(loops->at[0], tag);
    return true;
}

/* Backwards, so that an op in another's body is lowered before that body is copied. */
void lower_to_loops(Op *function)
{
    Ops ops = ops_within(function);
    for (int i = ops.count - 1; i >= 0; i--)
        if (can_lower_to_loops(ops.at[i]))
            lower_op_to_loops(ops.at[i]);
}
