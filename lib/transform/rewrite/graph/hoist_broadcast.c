/*
 *   y[c, i] = x[c, i] * rsqrt(v[c] + eps)   =>   r[c] = rsqrt(v[c] + eps)
 *                                                y[c, i] = x[c, i] * r[c]
 */
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"

#include "transform/rewrite/graph/weights.h"
#include "transform/rewrite/remake.h"
#include "transform/rewrite/rewrite.h"

/* Work that is repeated fewer times than this is not worth a pass of its own. */
enum { MIN_REPEATS = 16 };

typedef struct {
    Structured s;
    Map loops; /* per value of the body, the loops along which it may change */
} Variation;

static LoopSet loops_of_value(const Variation *self, const Value *value)
{
    return (LoopSet)map_get_int(&self->loops, value);
}

static Variation variation_of(Op *op)
{
    Variation self = {.s = structured_of(op)};
    LoopSet all = loop_bit(self.s.num_loops) - 1;
    for (int i = 0; i < self.s.maps.count; i++) {
        bool is_plain = i < self.s.num_inputs && is_indexed_plainly(&self.s, i);
        map_put_int(&self.loops, self.s.body->arguments.at[i],
                    (int64_t)(is_plain ? loops_of_operand(&self.s, i) : all));
    }
    FOR_OPS (inner, self.s.body) {
        LoopSet loops = inner->info->evaluate && is_speculatable(inner) ? 0 : all;
        for (int i = 0; i < inner->num_operands; i++)
            loops |= loops_of_value(&self, operand(inner, i));
        for (int i = 0; i < inner->num_results; i++)
            map_put_int(&self.loops, result(inner, i),
                        (int64_t)(inner->kind == ARITH_CONSTANT ? 0 : loops));
    }
    return self;
}

/* The last value that many points share, or NULL. A mask is better made where it is used. */
static Value *find_shared_value(const Variation *self)
{
    Exprs extents = loop_extents(&self->s);
    Ints sizes = {0};
    for (int loop = 0; loop < extents.count; loop++)
        PUSH(sizes, expr_is_constant(extents.at[loop]) ? extents.at[loop]->number : 1);
    LoopSet all = loop_bit(self->s.num_loops) - 1;
    for (Op *op = self->s.body->last; op; op = op->previous) {
        Value *value = op->num_results == 1 ? result(op, 0) : NULL;
        LoopSet loops = value ? loops_of_value(self, value) : 0;
        if (loops && value->uses && is_float(value->type) &&
            points_along(sizes, all & ~loops) >= MIN_REPEATS)
            return value;
    }
    return NULL;
}

/* Marks the ops of the body that `value` needs, and lists the inputs that they read. */
static Ints mark_cone(const Structured *s, Value *value, uint64_t mark)
{
    Ints inputs = {0};
    value->op->mark = mark;
    for (Op *op = value->op; op; op = op->previous)
        for (int i = 0; op->mark == mark && i < op->num_operands; i++) {
            Value *used = operand(op, i);
            if (used->op && used->op->block == s->body)
                used->op->mark = mark;
            else if (used->block == s->body && ints_find(inputs, used->index) < 0)
                PUSH(inputs, used->index);
        }
    return inputs;
}

/* The tensor over `loops` that holds `value`. */
static Value *build_table(const Structured *s, Value *value, Ints loops)
{
    uint64_t needed = fresh_mark();
    Ints inputs = mark_cone(s, value, needed);
    Exprs point = constant_exprs(ints_filled(s->num_loops, 0));
    for (int i = 0; i < loops.count; i++)
        point.at[loops.at[i]] = expr_dim(i);
    Values operands = {0};
    AffineMaps maps = {0};
    for (int i = 0; i < inputs.count; i++) {
        PUSH(operands, operand(s->op, (int)inputs.at[i]));
        PUSH(maps, map_compose(s->maps.at[inputs.at[i]], affine_map(loops.count, 0, point)));
    }
    PUSH(maps, identity_map(loops.count));
    Builder *at = builder_before(s->op);
    Exprs sizes = map_apply(projection_map(s->num_loops, loops), loop_extents(s));
    Op *table = build_generic(at, operands, VALUES(build_empty(at, sizes, value->type)), maps, 0);

    Builder *inside = builder_at_end(op_body(table), table->location);
    Map copies = {0};
    for (int i = 0; i < inputs.count; i++)
        map_put(&copies, s->body->arguments.at[inputs.at[i]], op_body(table)->arguments.at[i]);
    FOR_OPS (op, s->body)
        if (op->mark == needed)
            build_clone(inside, op, &copies);
    build(inside, LINALG_YIELD, VALUES(mapped(&copies, value)), NO_TYPES, NULL);
    return result(table, 0);
}

static Op *hoist_value(const Variation *self, Value *value)
{
    Ints loops = {0}, written = map_dims(LAST(self->s.maps));
    for (int dim = 0; dim < written.count; dim++)
        if (has_loop(loops_of_value(self, value), written.at[dim]))
            PUSH(loops, written.at[dim]);
    Value *table = build_table(&self->s, value, loops);
    return read_instead(self->s.op, value, table, projection_map(self->s.num_loops, loops));
}

bool hoist_broadcast_work(Op *op, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Variation variation = variation_of(op);
    if (op->kind != LINALG_GENERIC || !op->num_results || !is_pure(op) ||
        !is_elementwise(&variation.s) || !map_is_permutation(LAST(variation.s.maps)))
        return refuse(why, op, "it is not an elementwise linalg.generic on tensors");
    Value *value = find_shared_value(&variation);
    if (!value)
        return refuse(why, op, "its body repeats no work on broadcast inputs");
    build_size_checks(op);
    for (; value; value = find_shared_value(&variation))
        variation = variation_of(op = hoist_value(&variation, value));
    return erase_unneeded_inputs(op, &op, why);
}
