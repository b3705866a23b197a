/* Changing what a structured op writes, and where. */
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/fuse/body.h"
#include "transform/rewrite/remake.h"
#include "transform/rewrite/rewrite.h"

/* Per init, whether a result that is used depends on it. */
static Ints needed_inits(const Structured *s)
{
    Values pending = {0};
    Ints needed = ints_filled(s->num_inits, false);
    for (int i = 0; i < s->num_inits; i++)
        if (result(s->op, i)->uses)
            PUSH(pending, s->body->arguments.at[s->num_inputs + i]);
    Map seen = {0};
    while (pending.count) {
        Value *value = pending.at[--pending.count];
        if (value_block(value) != s->body || map_get(&seen, value))
            continue;
        map_put(&seen, value, value);
        Values sources = value->op ? op_operands(value->op) : NO_VALUES;
        PUSH_ALL(pending, sources);
        if (!value->op && value->index >= s->num_inputs) {
            needed.at[value->index - s->num_inputs] = true;
            PUSH(pending, operand(s->body->last, value->index - s->num_inputs));
        }
    }
    return needed;
}

static bool has_flat_body(const Structured *s)
{
    FOR_OPS (op, s->body)
        if (op->num_regions)
            return false;
    return true;
}

/* `kept` are the operands that stay: all the inputs, and some inits. */
static Op *build_with_operands(const Structured *s, Ints kept, AffineMaps maps)
{
    Values inits = {0}, arguments = ZEROED(Values, s->maps.count), yielded = {0};
    for (int i = s->num_inputs; i < kept.count; i++)
        PUSH(inits, operand(s->op, (int)kept.at[i]));
    Op *op = build_generic(builder_before(s->op), operand_range(s->op, 0, s->num_inputs), inits,
                           maps, s->reductions);
    set_tag(op, tag_of(s->op));
    Block *body = op_body(op);
    Builder *at = builder_at_end(body, op->location);
    for (int i = 0; i < arguments.count; i++) {
        Value *old = s->body->arguments.at[i];
        int place = ints_find(kept, i);
        /* Only dead code reads an init that goes. */
        arguments.at[i] = place >= 0 ? named(body->arguments.at[place], old->name)
                                     : build_value(at, UB_POISON, NO_VALUES, old->type, NULL);
    }
    Values all = build_inlined(at, s->body, arguments);
    for (int i = s->num_inputs; i < kept.count; i++)
        PUSH(yielded, all.at[kept.at[i] - s->num_inputs]);
    build(at, LINALG_YIELD, yielded, NO_TYPES, NULL);
    return op;
}

bool erase_unused_outputs(Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    if (op->num_results != s.num_inits || !is_pure(op) || !has_flat_body(&s))
        return refuse(why, op, "only an op on tensors with a plain, pure body can lose outputs");
    Ints needed = needed_inits(&s), kept = {0};
    AffineMaps maps = {0};
    for (int i = 0; i < s.maps.count; i++)
        if (i < s.num_inputs || needed.at[i - s.num_inputs]) {
            PUSH(kept, i);
            PUSH(maps, s.maps.at[i]);
        }
    if (kept.count == s.maps.count || kept.count == s.num_inputs)
        return refuse(why, op, "%s of its outputs are needed",
                      kept.count == s.num_inputs ? "none" : "all");
    if (!bounds_every_loop(maps, s.num_loops))
        return refuse(why, op, "only an unused output gives one of its loops an extent");
    build_size_checks(op);
    *made = build_with_operands(&s, kept, maps);
    for (int i = 0, next = 0; i < s.num_inits; i++)
        if (needed.at[i])
            replace_uses(result(op, i), result(*made, next++));
    erase_op(op);
    return true;
}

/* The product whose result the op transposes, if that leaves its rows whole. Else NULL. */
static Op *transposed_product(Op *op)
{
    AffineMap *origin = rearrangement_of(op);
    Op *product = origin && map_is_permutation(origin) ? operand(op, 0)->op : NULL;
    if (!product || !has_trait(product, STRUCTURED) || product->num_results != 1 ||
        product->block != op->block || !has_one_use(operand(op, 0)) ||
        !has_static_shape(operand(op, 0)->type) || !has_static_shape(result(op, 0)->type) ||
        result(op, 0)->type->layout || map_find_dim(origin, origin->count - 1) != origin->count - 1)
        return NULL;
    Structured s = structured_of(product);
    for (int i = 0; i < s.maps.count; i++)
        if (!map_is_projected_permutation(s.maps.at[i]))
            return NULL;
    return is_product(&s) && fill_value_of(structured_init(&s, 0)) ? product : NULL;
}

bool transposes_product(Op *op)
{
    return transposed_product(op) != NULL;
}

Op *write_transposed(Op *transpose)
{
    Structured s = structured_of(operand(transpose, 0)->op);
    Type *type = result(transpose, 0)->type;
    Builder *at = builder_before(s.op);
    Value *empty = build_empty(at, constant_exprs(shape_of(type)), type->element);
    Values operands = op_operands(s.op);
    LAST(operands) = build_fill(at, fill_value_of(LAST(operands)), empty);
    AffineMaps maps = maps_without(&s, s.num_inputs);
    Ints order = ints_inverse(map_dims(rearrangement_of(transpose)));
    PUSH(maps, map_compose(projection_map(order.count, order), LAST(s.maps)));
    Op *made = build_remade(&s, operands, maps, s.reductions);
    if (tag_of(transpose))
        set_tag(made, tag_of(transpose));
    replace_op(transpose, op_results(made));
    erase_op(s.op);
    return made;
}
