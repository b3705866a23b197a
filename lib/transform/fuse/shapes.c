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
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"
#include "transform/fuse/conditions.h"
#include "transform/rewrite/merge_loops.h"
#include "transform/rewrite/rewrite.h"

enum { MAX_RESHAPES = 16 };

static bool is_plain_tensor(const Value *value)
{
    return is_tensor(value->type) && has_static_shape(value->type) && !value->type->layout &&
           element_count(value->type) > 0;
}

/* What a chain of reshapes starts from. */
static Value *unreshaped(Value *value)
{
    for (int i = 0; i < MAX_RESHAPES && value->op && is_reshape(value->op) &&
                    is_plain_tensor(operand(value->op, 0));
         i++)
        value = operand(value->op, 0);
    return value;
}

/* The groups of `fine` dims that collapse into `coarse`, which has as many elements. */
static bool find_groups(Ints fine, Ints coarse, DimGroups *groups)
{
    *groups = ZEROED(DimGroups, coarse.count);
    int dim = 0;
    for (int i = 0; i < coarse.count; i++) {
        int64_t size = 1;
        while (dim < fine.count &&
               (!groups->at[i].count || size < coarse.at[i] || i + 1 == coarse.count)) {
            size *= fine.at[dim];
            PUSH(groups->at[i], dim++);
        }
        if (size != coarse.at[i] || !groups->at[i].count)
            return false;
    }
    return true;
}

/* The elements of `source` in this shape, through one reshape at most; else NULL. */
static Value *build_in_shape(Builder *at, Value *source, Ints shape)
{
    Value *scalar = fill_value_of(source);
    if (ints_equal(shape, shape_of(source->type)))
        return source;
    if (scalar || defined_by(source, TENSOR_EMPTY)) {
        Value *empty = build_empty(at, constant_exprs(shape), source->type->element);
        return scalar ? build_fill(at, scalar, empty) : empty;
    }
    DimGroups groups;
    if (find_groups(shape_of(source->type), shape, &groups))
        return build_collapse_shape(at, source, groups);
    return find_groups(shape, shape_of(source->type), &groups)
               ? build_expand_shape(at, source, groups, constant_exprs(shape))
               : NULL;
}

/* Lets an operand skip the reshapes that it has no need of. */
static bool shorten_reshapes(Op *op, int index)
{
    Value *value = operand(op, index), *source = is_plain_tensor(value) ? unreshaped(value) : value;
    if (source == value || (source == operand(value->op, 0) && !fill_value_of(source)))
        return false;
    Value *direct = build_in_shape(builder_before(op), source, shape_of(value->type));
    if (!direct)
        return false;
    set_operand(op, index, direct);
    return true;
}

static bool shorten_operands(Op *op)
{
    bool changed = false;
    for (int i = 0; i < op->num_operands; i++)
        changed |= shorten_reshapes(op, i);
    return changed;
}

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
        if (producer && has_trait(producer, STRUCTURED) && map_is_permutation(s->maps.at[i]) &&
            (leader < 0 || producer->order > latest)) {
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

/* The uses that are more than reshapes which have been left behind. */
static int live_uses(const Value *value, int depth)
{
    int count = 0;
    FOR_USES (use, value)
        count += depth && is_reshape(use->user) ? live_uses(result(use->user, 0), depth - 1) : 1;
    return count;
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
                   !rearrangement_of(s->op) && live_uses(result(producer, 0), MAX_RESHAPES) == 1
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

static bool reshape_op(Op *op)
{
    Op *original = op;
    bool changed = shorten_operands(op);
    drop_unit_dims(op, false, &op, &(Diagnostic){0});
    shorten_operands(op);
    overtake_transpose(&op);
    op = without_broadcasts(op);
    op = merge_batch_into_rows(op);
    shorten_operands(op);
    changed |= follow_producer(&op);
    shorten_operands(op);
    return changed || op != original;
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
        for (int i = 0; candidates > 1 && i < ops.count; i++) {
            Op *op = ops.at[i];
            if (!is_erased(op) && !is_reshape(op))
                changed |= can_change_shape(op) && !map_get(&fixed, op) ? reshape_op(op)
                                                                        : shorten_operands(op);
        }
    }
    return changed;
}
