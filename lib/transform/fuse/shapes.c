/*
 * Exporters reshape a tensor for almost every op: a product wants matrices, and what follows it
 * gets the batch back. Here each op loses its dims of size 1 and takes the shape of its producer,
 * so that those reshapes meet and cancel. What is left are the ones that split a row into heads.
 *
 *   matmul : 8x4, expand_shape, add : 1x8x4, collapse_shape, matmul   =>   matmul, add, matmul
 */
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "dialect/arith/build.h"
#include "dialect/tensor/shape.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"
#include "transform/fuse/conditions.h"
#include "transform/fuse/views.h"
#include "transform/rewrite/merge_loops.h"
#include "transform/rewrite/rewrite.h"

/* Ops that keep their shapes. */

static bool slides_window(Op *op)
{
    AffineMaps maps = has_trait(op, STRUCTURED) ? structured_of(op).maps : (AffineMaps){0};
    for (int i = 0; i < maps.count; i++)
        for (int dim = 0; dim < maps.at[i]->count; dim++)
            if (maps.at[i]->results[dim]->lhs)
                return true;
    return false;
}

static bool is_made_anywhere(const Value *value)
{
    return defined_by(value, TENSOR_EMPTY) || constant_of(value) || fill_value_of(value);
}

typedef struct {
    Map seen; /* ops and values */
    Ops pending;
} Flood;

static void reach_op(Flood *self, Op *op)
{
    if (!op || is_reshape(op) || has_trait(op, TERMINATOR) || map_get(&self->seen, op))
        return;
    map_put(&self->seen, op, op);
    PUSH(self->pending, op);
}

static void reach_value(Flood *self, Value *value)
{
    if (!is_tensor(value->type) || is_made_anywhere(value) || map_get(&self->seen, value))
        return;
    map_put(&self->seen, value, value);
    reach_op(self, value->op);
    FOR_USES (use, value)
        reach_op(self, use->user);
}

/* Convolutions, loops and packs count on their dims, and so does all that no reshape parts off. */
static Map find_fixed_ops(Block *block)
{
    Flood self = {0};
    FOR_OPS (op, block)
        if (slides_window(op) || op->kind == LINALG_PACK || op->kind == LINALG_UNPACK ||
            (op->num_regions && !has_trait(op, STRUCTURED)))
            reach_op(&self, op);
    while (self.pending.count) {
        Op *op = self.pending.at[--self.pending.count];
        for (int i = 0; i < op->num_operands; i++)
            reach_value(&self, operand(op, i));
        for (int i = 0; i < op->num_results; i++)
            reach_value(&self, result(op, i));
    }
    return self.seen;
}

static bool can_change_shape(Op *op)
{
    if (!has_trait(op, STRUCTURED) || !op->num_results || fill_value_of(result(op, 0)))
        return false;
    for (int i = 0; i < op->num_operands; i++)
        if (!is_scalar(operand(op, i)->type) && !is_plain_tensor(operand(op, i)))
            return false;
    return true;
}

/* Following the producer. */

/* Short rows and short sums vectorize badly, and a product's tile spans only one loop of rows. */
static bool splits_cheaply(const Structured *s, int index)
{
    DimGroups groups = reassociation_of(operand(s->op, index)->op);
    LoopSet harmless = is_product(s) ? batch_loops(s) : ~sequential_loops(s);
    for (int dim = 0; dim < groups.count; dim++)
        if (groups.at[dim].count > 1 &&
            (dim + 1 == groups.count || (loops_in(s->maps.at[index]->results[dim]) & ~harmless)))
            return false;
    return true;
}

/* Of the computed inputs that the op passes over just once, the last to be made; or -1. */
static int leading_input(const Structured *s)
{
    int leader = -1;
    uint64_t latest = 0;
    for (int i = 0; i < s->num_inputs; i++) {
        Op *producer = unreshaped(operand(s->op, i))->op;
        if (producer && !is_made_anywhere(result(producer, 0)) &&
            map_is_permutation(s->maps.at[i]) && (leader < 0 || producer->order > latest)) {
            leader = i;
            latest = producer->order;
        }
    }
    return leader;
}

static bool follow_producer(Op **op)
{
    const Fusion fusion = {.multi_use = true};
    Structured s = structured_of(*op);
    int leader = is_product(&s) ? -1 : leading_input(&s);
    for (int i = 0; i < s.num_inputs; i++)
        if ((i == leader || is_product(&s)) && defined_by(operand(*op, i), TENSOR_COLLAPSE_SHAPE) &&
            splits_cheaply(&s, i) && absorb_collapse(op, i, &fusion, &(Diagnostic){0}))
            return true;
    /* A reshape after a transpose would keep a product from reading through that. */
    return leader >= 0 && !rearrangement_of(*op) &&
           absorb_expansion(op, leader, &fusion, &(Diagnostic){0});
}

/* The transpose that an op of one input maps element by element, as a scale does; else NULL. */
static Op *mapped_transpose(const Structured *s)
{
    if (s->num_inputs != 1 || s->num_inits != 1 || !is_elementwise(s) || reads_operand(s, 1) ||
        !map_is_identity(s->maps.at[0]) || !map_is_identity(s->maps.at[1]) ||
        index_ops_of(s).count || !is_pure(s->op))
        return NULL;
    Op *producer = operand(s->op, 0)->op;
    AffineMap *origin = rearrangement_of(producer);
    return origin && map_is_permutation(origin) && is_plain_tensor(operand(producer, 0)) &&
                   !rearrangement_of(s->op) && live_uses(result(producer, 0)) == 1
               ? producer
               : NULL;
}

/* Ahead of the transpose, the op can join the tiles of its producer. */
static void overtake_transpose(Op **op)
{
    Structured s = structured_of(*op);
    Op *transpose = mapped_transpose(&s);
    if (!transpose)
        return;
    Builder *at = builder_before(*op);
    Value *source = operand(transpose, 0), *init = operand(*op, 1);
    Value *empty = build_empty(at, extents_of(source), init->type->element);
    Op *early = build_clone_with(at, *op, VALUES(source, empty), TYPES(empty->type));
    Ints order = ints_inverse(map_dims(rearrangement_of(transpose)));
    replace_op(*op, VALUES(build_transpose(at, result(early, 0), init, order)));
    *op = early;
}

/* A product reads a matrix that is repeated along a batch from the original. */
static Op *without_broadcasts(Op *op)
{
    for (int i = 0; i < input_count(op); i++) {
        Structured s = structured_of(op);
        AffineMap *origin = rearrangement_of(operand(op, i)->op);
        if (is_product(&s) && origin && origin->count < origin->num_dims)
            merge_producer(&op, i, &(Fusion){.must_pay = true}, &(Diagnostic){0});
    }
    return op;
}

/* A batch that only one factor follows is just more rows. */
static Op *merge_batch_into_rows(Op *op)
{
    Structured s = structured_of(op);
    Ints written = map_dims(LAST(s.maps));
    if (!is_product(&s) || written.count < 3 || written.at[0] < 0 || written.at[1] < 0 ||
        has_loop(batch_loops(&s), written.at[0]))
        return op;
    int outer = (int)written.at[0], inner = (int)written.at[1];
    for (int i = 0; i < s.maps.count; i++)
        if (adjacency_of(&s, i, outer, inner) != ABSENT &&
            adjacency_of(&s, i, outer, inner) != ADJACENT)
            return op;
    return merge_batch_into_rows(merge_loops(op, outer, inner));
}

/* Without its dims of size 1, a broadcast may be left a mere copy into a new tensor. */
static bool erase_copy(Op *op)
{
    Structured s = structured_of(op);
    if (s.num_inputs != 1 || s.num_inits != 1 || operand(op, 0)->type != result(op, 0)->type ||
        tag_of(op) || !defined_by(operand(op, 1), TENSOR_EMPTY) || s.maps.at[0] != s.maps.at[1] ||
        !is_elementwise(&s) || s.body->first != s.body->last ||
        operand(s.body->last, 0) != s.body->arguments.at[0])
        return false;
    replace_op(op, VALUES(operand(op, 0)));
    return true;
}

static bool reshape_op(Op *op)
{
    Op *original = op;
    bool changed = shorten_operands(op);
    drop_unit_dims(op, false, &op, &(Diagnostic){0});
    shorten_operands(op);
    if (op != original && erase_copy(op))
        return true;
    overtake_transpose(&op);
    op = without_broadcasts(op);
    op = merge_batch_into_rows(op);
    shorten_operands(op);
    changed |= follow_producer(&op);
    shorten_operands(op);
    return changed || op != original;
}

static bool visit(Op *op)
{
    if (can_change_shape(op))
        return reshape_op(op);
    bool changed = shorten_operands(op);
    if (op->kind == TENSOR_CONCAT)
        return concat_without_unit_dims(op) || changed;
    Ops transposes = {0};
    changed |= op->kind == TENSOR_EXTRACT_SLICE && slice_earlier(op, &transposes);
    for (int i = 0; i < transposes.count; i++)
        reshape_op(transposes.at[i]);
    return changed;
}

bool cancel_reshapes(Op *function)
{
    bool changed = false;
    FOR_BLOCKS (block, &function->regions[0]) {
        Map fixed = find_fixed_ops(block);
        Ops ops = {0};
        int candidates = 0;
        FOR_OPS (op, block) {
            PUSH(ops, op);
            candidates += can_change_shape(op) || is_reshape(op);
        }
        /* An op on its own would only gain reshapes. */
        for (int i = 0; candidates > 1 && i < ops.count; i++)
            if (!is_erased(ops.at[i]) && !is_reshape(ops.at[i]))
                changed |=
                    map_get(&fixed, ops.at[i]) ? shorten_operands(ops.at[i]) : visit(ops.at[i]);
    }
    return changed;
}
