/*
 *   for k carrying %t                    %v = read %t
 *     %v = read %t                 =>    %r = for k carrying %v
 *     write f(%v), %t                      f(%v)
 *                                        write %r, %t
 */
#include "transform/hoist/hoist.h"

#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/legality.h"
#include "transform/common/transfers.h"

/* From the operand `first` on, all are defined outside the loop. */
static bool has_invariant_operands(const Op *op, int first, const Op *loop)
{
    for (int i = first; i < op->num_operands; i++)
        if (is_defined_inside(operand(op, i), loop))
            return false;
    return true;
}

/* The place exists even if the loop never runs. */
static bool is_safe_outside(const Transfer *write, const Op *loop)
{
    if (runs_at_least_once(loop))
        return true;
    Slice place = transfer_footprint(write);
    for (int dim = 0; dim < place.sizes.count; dim++)
        if (!is_at_most(expr_constant(0), place.offsets.at[dim]) ||
            !is_at_most(expr_add(place.offsets.at[dim], place.sizes.at[dim]),
                        extent_of(write->base, dim)))
            return false;
    return true;
}

static bool can_hoist_write(const Op *writer, const Op *loop)
{
    Transfer write = transfer_of(writer);
    return writer->block == op_body(loop) && has_invariant_operands(writer, 2, loop) &&
           touch_same_elements(&write, &write) && is_safe_outside(&write, loop);
}

static bool reads_what_it_writes(const Op *reader, const Op *writer)
{
    if (reader->kind != VECTOR_TRANSFER_READ || operand(reader, 0) != operand(writer, 1) ||
        reader->block != writer->block)
        return false;
    Transfer read = transfer_of(reader), write = transfer_of(writer);
    return touch_same_elements(&read, &write);
}

/* Returns the new loop. `base` is what the write goes to before the loop. */
static Op *carry_vector(Op *loop, Op *writer, Ops readers, Value *base)
{
    Transfer place = transfer_of(writer);
    Value *tensor = is_tensor(base->type) ? place.base : NULL;
    place.base = base;
    Value *first = build_transfer_read(builder_before(loop), place);
    first->name = result(readers.at[0], 0)->name;
    loop = for_with_more(loop, VALUES(first));
    int index = loop->num_results - 1;
    for (int i = 0; i < readers.count; i++) {
        Transfer read = transfer_of(readers.at[i]);
        bool is_later = !tensor && readers.at[i]->order > writer->order;
        replace_op(readers.at[i],
                   VALUES(build_as_read(builder_before(readers.at[i]), &read,
                                        is_later ? operand(writer, 0) : for_carried(loop, index))));
    }
    set_operand(op_body(loop)->last, index, operand(writer, 0));
    replace_op(writer, tensor ? VALUES(tensor) : NO_VALUES);
    place.vector = result(loop, index);
    Value *written = build_transfer_write(builder_after(loop), place);
    if (tensor) {
        replace_uses(result(loop, tensor->index - 1), written);
        replace_uses(tensor, base);
    }
    return loop;
}

static Op *hoist_from_tensor(Op *loop, int index)
{
    Value *carried = for_carried(loop, index);
    Op *writer = defined_by(for_yielded(loop, index), VECTOR_TRANSFER_WRITE);
    if (!writer || operand(writer, 1) != carried || !has_one_use(result(writer, 0)) ||
        !can_hoist_write(writer, loop))
        return loop;
    Ops readers = {0};
    FOR_USES (use, carried) {
        if (use->user == writer)
            continue;
        if (!reads_what_it_writes(use->user, writer))
            return loop;
        PUSH(readers, use->user);
    }
    return readers.count ? carry_vector(loop, writer, readers, for_init(loop, index)) : loop;
}

static Op *hoist_from_memref(Op *loop, Op *writer)
{
    Value *memref = operand(writer, 1);
    if (is_defined_inside(memref, loop) || !can_hoist_write(writer, loop))
        return loop;
    Ops readers = {0};
    FOR_OPS (op, op_body(loop)) {
        if (reads_what_it_writes(op, writer))
            PUSH(readers, op);
        else if (op != writer && may_access(op, memref))
            return loop;
    }
    return readers.count ? carry_vector(loop, writer, readers, memref) : loop;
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

static bool hoist_from(const Context *context, Op *loop)
{
    enum { MAX_WRITES = 256 };
    const Op *original = loop;
    Ops writers = {0};
    FOR_OPS (op, op_body(loop))
        if (op->kind == VECTOR_TRANSFER_WRITE && !op->num_results && writers.count < MAX_WRITES)
            PUSH(writers, op);
    for (int i = 0; i < writers.count; i++)
        loop = hoist_from_memref(loop, writers.at[i]);
    for (int i = 0, count = loop->num_results; i < count; i++)
        loop = is_tensor(result(loop, i)->type) ? hoist_from_tensor(loop, i)
                                                : hoist_lane_sum(context, loop, i);
    return loop != original;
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
