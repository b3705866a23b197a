/* Visits the loops from the inside out, and takes out what only wraps a carried value. */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/legality.h"
#include "transform/expand/expand.h"
#include "transform/hoist/hoister.h"

bool keep_in_loop(Hoister *self, const Op *op, const char *reason)
{
    if (self->only_accumulators)
        return false;
    const char *message = op == self->loop
                              ? formatted("a tensor stays in the loop: %s", reason)
                              : formatted("%s stays in the loop: %s", op->name, reason);
    note(op->location, "%s", message);
    return !self->obstacle.message && refuse(&self->obstacle, op, "%s", message);
}

void guard_loop(Hoister *self)
{
    Op *loop = self->loop;
    if (self->is_guarded || runs_at_least_once(loop))
        return;
    Builder *at = builder_before(loop);
    Value *runs = build_cmpi(at, op_attr(loop, "unsignedCmp") ? CMPI_ULT : CMPI_SLT,
                             for_lower(loop), for_upper(loop));
    Op *branch = build_if(at, runs, types_of(op_results(loop)));
    for (int i = 0; i < loop->num_results; i++)
        replace_uses(result(loop, i), result(branch, i));
    Builder *inside = builder_at_end(op_body(branch), loop->location);
    move_op(loop, inside);
    build_yield(inside, op_results(loop));
    build_yield(builder_at_end(branch->regions[1].first, loop->location), for_inits(loop));
    self->is_guarded = true;
}

/*
 * `unwrap` is the only user of a carried value, and `wrap` makes the next one. They move before and
 * after the loop, which carries what lies between them.
 */
static void carry_unwrapped(Op *loop, int index, Op *unwrap, const Op *wrap)
{
    Op *after = build_clone(builder_after(loop), wrap, NULL);
    replace_uses(result(loop, index), result(after, 0));
    set_operand(after, 0, result(loop, index));

    Value *carried = for_carried(loop, index);
    carried->type = result(loop, index)->type = result(unwrap, 0)->type;
    set_operand(unwrap, 0, for_init(loop, index));
    replace_uses(result(unwrap, 0), carried);
    move_op(unwrap, builder_before(loop));
    set_operand(loop, FOR_BOUNDS + index, result(unwrap, 0));
    set_operand(op_body(loop)->last, index, operand(wrap, 0));
}

/* From the second trip on, the extract gives back just what was broadcast. */
static bool hoist_broadcast(Hoister *self, int index)
{
    Value *carried = for_carried(self->loop, index);
    Op *broadcast = defined_by(for_yielded(self->loop, index), VECTOR_BROADCAST);
    if (!broadcast)
        return false;
    Op *extract = has_one_use(carried) ? carried->uses->user : NULL;
    if (!extract || extract->kind != VECTOR_EXTRACT ||
        result(extract, 0)->type != operand(broadcast, 0)->type)
        return keep_in_loop(self, broadcast, "the vector has another use than to take that part");
    for (int i = 1; i < extract->num_operands; i++)
        if (!can_leave_loop(operand(extract, i), self->loop))
            return keep_in_loop(self, extract, "its position changes from trip to trip");
    guard_loop(self);
    Op *loop = self->loop;
    for (int i = 1; i < extract->num_operands; i++)
        move_out_of_loop(operand(extract, i), loop);
    carry_unwrapped(loop, index, extract, broadcast);
    if (!op_has_uses(broadcast))
        erase_op(broadcast);
    return true;
}

static bool holds_invariant_transfer(const Op *loop)
{
    FOR_OPS (op, op_body(loop)) {
        bool is_invariant = is_transfer(op);
        Values indices = is_invariant ? transfer_of(op).indices : NO_VALUES;
        for (int i = 0; i < indices.count; i++)
            is_invariant &= can_leave_loop(indices.at[i], loop);
        if (is_invariant)
            return true;
    }
    return false;
}

/* An affine.for that has something to hoist becomes an scf.for, with the affine ops in it. */
static void expand_affine_loops(Ops ops)
{
    for (int i = 0; i < ops.count; i++)
        if (!is_erased(ops.at[i]) && ops.at[i]->kind == AFFINE_FOR &&
            holds_invariant_transfer(ops.at[i]))
            expand_affine_nest(ops.at[i]);
}

static Ops with_nested(Op *root)
{
    Ops ops = {0}, nested = ops_within(root);
    PUSH(ops, root);
    PUSH_ALL(ops, nested);
    return ops;
}

bool hoist_from_loops(Op *root, Hoisting what, Diagnostic *why)
{
    if (what == HOIST_MEMREFS)
        expand_affine_loops(ops_within(root));
    Ops ops = with_nested(root);
    Hoister self = {0};
    bool has_changed = false;
    for (int i = ops.count - 1; i >= 0; i--) {
        if (ops.at[i]->kind != SCF_FOR)
            continue;
        self = (Hoister){.loop = ops.at[i], .obstacle = self.obstacle};
        if (what == HOIST_MEMREFS)
            hoist_memref_places(&self);
        if (what == HOIST_TENSORS)
            hoist_tensor_places(&self);
        for (int j = 0; what == HOIST_BROADCASTS && j < self.loop->num_results; j++)
            self.has_changed |= hoist_broadcast(&self, j);
        has_changed |= self.has_changed;
    }
    *why = self.obstacle;
    return has_changed ||
           (!why->message && refuse(why, root, "no scf.for here repeats anything of that kind"));
}

/* An accumulator of one element travels as a vector, and is taken out and put back each trip. */
static Value *through_wrapper(Value *value, int kind)
{
    return is_vector(value->type) && element_count(value->type) == 1 && defined_by(value, kind) &&
                   has_one_use(value)
               ? operand(value->op, 0)
               : value;
}

static Op *hoist_lane_sum(const Context *context, Op *loop, int index)
{
    Value *carried = for_carried(loop, index), *yielded = for_yielded(loop, index);
    Value *total = through_wrapper(yielded, VECTOR_BROADCAST);
    Op *sum = defined_by(total, VECTOR_MULTI_REDUCTION);
    if (!sum || sum->block != op_body(loop) || !has_one_use(total) || !has_one_use(carried))
        return loop;
    Value *terms = operand(sum, 0), *acc = operand(sum, 1);
    Op *unwrap = total != yielded ? defined_by(acc, VECTOR_EXTRACT) : NULL;
    OpKind kind = combiner_for(op_attr(sum, "kind"), terms->type->element);
    bool is_chain = total == yielded ? acc == carried
                                     : unwrap && unwrap->num_operands == 1 &&
                                           operand(unwrap, 0) == carried && has_one_use(acc);
    if (!is_chain ||
        ints_find(attr_ints(op_attr(sum, "reduction_dims")), terms->type->rank - 1) < 0 ||
        is_order_sensitive(context, kind))
        return loop;

    Value *identity = build_splat_constant(builder_before(loop), terms->type,
                                           combiner_identity(kind, terms->type->element));
    Value *init = for_init(loop, index);
    loop = for_with_more(loop, VALUES(identity));
    int wide = loop->num_results - 1;
    Value *partial =
        build_binary(builder_before(sum), kind, named(for_carried(loop, wide), "acc"), terms);
    set_operand(op_body(loop)->last, wide, partial);
    set_operand(op_body(loop)->last, index, carried);
    Builder *after = builder_after(loop);
    Map outside = {0};
    map_values(&outside, VALUES(carried, terms), VALUES(init, result(loop, wide)));
    if (unwrap)
        build_clone(after, unwrap, &outside);
    build_clone(after, sum, &outside);
    if (unwrap)
        build_clone(after, yielded->op, &outside);
    replace_uses(result(loop, index), mapped(&outside, yielded));
    return loop;
}

/* The loop carries a vector the way that its body works on it. */
static bool hoist_transposes(Op *loop, int index)
{
    Value *carried = for_carried(loop, index);
    Op *there = has_one_use(carried) ? carried->uses->user : NULL;
    Op *back = defined_by(for_yielded(loop, index), VECTOR_TRANSPOSE);
    if (!there || !back || there == back || there->kind != VECTOR_TRANSPOSE ||
        !ints_equal(attr_ints(op_attr(there, "permutation")),
                    ints_inverse(attr_ints(op_attr(back, "permutation")))))
        return false;
    carry_unwrapped(loop, index, there, back);
    return true;
}

static bool hoist_from(const Context *context, Op *loop)
{
    Hoister self = {.loop = loop, .only_accumulators = true};
    for (int i = 0, count = loop->num_results; i < count; i++)
        if (!is_tensor(result(self.loop, i)->type))
            self.loop = hoist_lane_sum(context, self.loop, i);
    hoist_memref_places(&self);
    hoist_tensor_places(&self);
    bool has_changed = self.loop != loop;
    for (int i = 0; i < self.loop->num_results; i++)
        has_changed |= hoist_transposes(self.loop, i);
    return has_changed;
}

/* Each round lifts an accumulator through one more loop of a nest. */
void hoist_accumulators(const Context *context, Op *function)
{
    for (bool changed = true; changed;) {
        simplify(function);
        hoist_invariants(function);
        changed = false;
        Ops loops = ops_of_kind(function, SCF_FOR);
        for (int i = loops.count - 1; i >= 0; i--)
            changed |= hoist_from(context, loops.at[i]);
    }
}
