/*
 * A place that every trip reads and writes travels as a loop-carried value, and one that no trip
 * writes is read once:
 *
 *   for k carrying %t                    %v = read %t
 *     %v = read %t                 =>    %r = for k carrying %v
 *     write f(%v), %t                      f(%v)
 *                                        write %r, %t
 */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/build_index.h"
#include "transform/hoist/hoister.h"

/* Each place is compared with all that the loop touches, so both numbers are bounded. */
enum { MAX_PLACES = 256, MAX_TOUCHES = 2048 };

/* What a loop does to its memrefs or to one tensor. */
typedef struct {
    Touches touches;
    int carried; /* the tensor's position among the loop's results, or -1 */
} Traffic;

static bool is_slice(const Op *op)
{
    return op->kind == TENSOR_EXTRACT_SLICE || op->kind == TENSOR_INSERT_SLICE;
}

static Value *part_of(const Touch *touch)
{
    return touch->writes ? operand(touch->op, 0) : result(touch->op, 0);
}

/* Lanes that are out of bounds are so in both, and `build_as_seen` pads them. */
static bool is_same_transfer(Transfer a, Transfer b)
{
    if (!ints_equal(a.in_bounds, b.in_bounds))
        return false;
    a.in_bounds = b.in_bounds = ints_filled(a.in_bounds.count, true);
    return touch_same_elements(&a, &b);
}

static bool is_same_place(const Touch *a, const Touch *b)
{
    if (!b->base || part_of(a)->type != part_of(b)->type || op_parent(b->op)->kind == VECTOR_MASK ||
        (is_memref(a->base->type) && a->base != b->base))
        return false;
    if (is_slice(a->op))
        return is_slice(b->op) && slices_equal(slice_of(a->op), slice_of(b->op));
    return is_transfer(b->op) && is_same_transfer(transfer_of(a->op), transfer_of(b->op));
}

/* The first operand that says where: a carried tensor does not, as it changes. */
static int first_place_operand(const Touch *touch, const Traffic *traffic)
{
    return touch->writes + (traffic->carried >= 0);
}

static bool is_candidate(const Hoister *self, const Traffic *traffic, const Touch *touch)
{
    Op *op = touch->op;
    if (op->block != op_body(self->loop) || !(is_transfer(op) || is_slice(op)))
        return false;
    for (int i = first_place_operand(touch, traffic); i < op->num_operands; i++)
        if (!can_leave_loop(operand(op, i), self->loop))
            return false;
    if (!self->only_accumulators)
        return true;
    return op->kind == VECTOR_TRANSFER_WRITE && ints_find(transfer_of(op).in_bounds, false) < 0;
}

static bool is_in_parallel_loop(const Op *op)
{
    return enclosing(op, SCF_FORALL) || enclosing(op, SCF_PARALLEL) ||
           enclosing(op, AFFINE_PARALLEL);
}

/* The place exists even if the loop never runs, and no other worker minds if it is put back. */
static bool is_safe_outside(const Hoister *self, const Touch *touch)
{
    if (self->is_guarded || runs_at_least_once(self->loop))
        return true;
    if (!touch->whole || !has_unit_strides(touch->box) ||
        (touch->writes && is_memref(touch->base->type) && is_in_parallel_loop(self->loop)))
        return false;
    Slice box = touch->box;
    if (is_transfer(touch->op)) {
        Transfer transfer = transfer_of(touch->op);
        box = transfer_footprint(&transfer);
    }
    for (int dim = 0; dim < box.sizes.count; dim++)
        if (!is_at_most(expr_constant(0), box.offsets.at[dim]) ||
            (is_slice(touch->op) && !is_at_most(expr_constant(0), box.sizes.at[dim])) ||
            !is_at_most(expr_add(box.offsets.at[dim], box.sizes.at[dim]),
                        extent_of(operand(touch->op, touch->writes), dim)))
            return false;
    return true;
}

/* Makes room for `touch` just outside the loop, and gives what it then works on; or NULL. */
static Value *prepare_outside(Hoister *self, const Traffic *traffic, const Touch *touch)
{
    if (!is_safe_outside(self, touch)) {
        if (self->only_accumulators)
            return NULL;
        guard_loop(self);
    }
    for (int i = first_place_operand(touch, traffic); i < touch->op->num_operands; i++)
        move_out_of_loop(operand(touch->op, i), self->loop);
    self->has_changed = true;
    return traffic->carried < 0 ? operand(touch->op, touch->writes)
                                : for_init(self->loop, traffic->carried);
}

static bool keep_for(Hoister *self, const Touch *touch, const Touch *other)
{
    return keep_in_loop(self, touch->op,
                        formatted("a %s in the loop may %s part of the same place", other->op->name,
                                  other->writes ? "write" : "read"));
}

static bool hoist_lone_read(Hoister *self, const Traffic *traffic, const Touch *read)
{
    for (int i = 0; i < traffic->touches.count; i++) {
        const Touch *other = &traffic->touches.at[i];
        if (other->writes && !is_erased(other->op) && may_overlap_touches(read, other) &&
            (is_tensor(read->base->type) || may_write_to(other->op, read->base)))
            return keep_for(self, read, other);
    }
    set_operand(read->op, 0, prepare_outside(self, traffic, read));
    move_op(read->op, builder_before(self->loop));
    return true;
}

/* What a reader gives when its place holds `stored`. */
static Value *build_as_seen(Op *reader, Value *stored)
{
    if (is_slice(reader))
        return stored;
    Builder *at = builder_before(reader);
    Transfer read = transfer_of(reader);
    stored = build_as_read(at, &read, stored);
    if (is_in_bounds(&read))
        return stored;
    Ints dims = map_dims(read.map);
    Exprs room = constant_exprs(shape_of(read.type));
    for (int i = 0; i < room.count; i++)
        if (!read.in_bounds.at[i])
            room.at[i] = expr_sub(extent_of(read.base, (int)dims.at[i]),
                                  index_of(read.indices.at[dims.at[i]]));
    read.mask = build_create_mask(at, shape_of(read.type), build_indices(at, room));
    return build_as_read(at, &read, stored);
}

/* The read only gives a contraction its sums, which go back to the same place, lane for lane. */
static bool is_only_updated(Touches group)
{
    if (group.count != 2 || group.at[0].writes || !group.at[1].writes || is_slice(group.at[0].op))
        return false;
    Value *before = result(group.at[0].op, 0), *after = operand(group.at[1].op, 0);
    return defined_by(after, VECTOR_CONTRACT) && has_one_use(before) && has_one_use(after) &&
           operand(after->op, 2) == before;
}

static Value *build_first(Builder *at, const Op *writer, Value *base)
{
    if (is_slice(writer)) {
        Value *part = build_reduced_slice(at, base, slice_of(writer), kept_dims(writer));
        return build_shaped_cast(at, part, operand(writer, 0)->type);
    }
    Transfer place = transfer_of(writer);
    place.base = base;
    return build_transfer_read(at, place);
}

static void write_after(const Hoister *self, const Traffic *traffic, const Op *writer, Value *part)
{
    Op *write = build_clone(builder_after(self->loop), writer, NULL);
    set_operand(write, 0, part);
    if (traffic->carried < 0)
        return;
    Value *tensor = result(self->loop, traffic->carried);
    replace_uses(tensor, result(write, 0));
    set_operand(write, 1, tensor);
}

/* `group` is all that touches the place, in order. */
static void carry_place(Hoister *self, const Traffic *traffic, const Op *writer, Touches group,
                        Value *base)
{
    Value *first = build_first(builder_before(self->loop), writer, base);
    for (int i = 0; i < group.count && !first->name; i++)
        first->name = group.at[i].writes ? NULL : result(group.at[i].op, 0)->name;
    self->loop = for_with_more(self->loop, VALUES(first));
    int index = self->loop->num_results - 1;
    write_after(self, traffic, writer, result(self->loop, index));
    Value *current = for_carried(self->loop, index);
    bool hides_padding = is_only_updated(group);
    for (int i = 0; i < group.count; i++) {
        Op *op = group.at[i].op;
        if (group.at[i].writes) {
            current = operand(op, 0);
            replace_op(op, op->num_results ? VALUES(operand(op, 1)) : NO_VALUES);
        } else {
            replace_op(op, VALUES(hides_padding ? current : build_as_seen(op, current)));
        }
    }
    set_operand(op_body(self->loop)->last, index, current);
}

static bool hoist_pair(Hoister *self, const Traffic *traffic, const Touch *write)
{
    Touches group = {0};
    bool is_read = false;
    for (int i = 0; i < traffic->touches.count; i++) {
        const Touch *other = &traffic->touches.at[i];
        if (is_erased(other->op) || !is_within(other->op, self->loop))
            continue;
        if (is_same_place(write, other) && (!other->writes || other->op->block == write->op->block))
            PUSH(group, *other);
        else if (other != write && may_overlap_touches(write, other))
            return keep_for(self, write, other);
        is_read |= group.count && !LAST(group).writes;
    }
    if (!is_read || !write->whole)
        return keep_in_loop(self, write->op, "no read in the loop is of just the same place");
    Value *base = prepare_outside(self, traffic, write);
    if (base)
        carry_place(self, traffic, write->op, group, base);
    return base != NULL;
}

/* Pairs go first: once they are gone, a read has fewer writes in its way. */
static void hoist_places(Hoister *self, const Traffic *traffic)
{
    if (traffic->touches.count > MAX_TOUCHES) {
        keep_in_loop(self, traffic->touches.at[0].op, "it has too many accesses to compare");
        return;
    }
    for (int writes = 1, budget = MAX_PLACES; writes >= 0; writes--)
        for (int i = 0; i < traffic->touches.count && budget; i++) {
            const Touch *touch = &traffic->touches.at[i];
            if (touch->writes != writes || !is_candidate(self, traffic, touch))
                continue;
            budget--;
            (writes ? hoist_pair : hoist_lone_read)(self, traffic, touch);
        }
}

void hoist_memref_places(Hoister *self)
{
    bool has_transfer = false;
    FOR_OPS (op, op_body(self->loop))
        has_transfer |= is_transfer(op) && is_memref(transfer_of(op).base->type) &&
                        (!self->only_accumulators || op->kind == VECTOR_TRANSFER_WRITE);
    if (has_transfer)
        hoist_places(self, &(Traffic){memory_touches(self->loop), -1});
}

/* A tensor that the loop no longer updates is not carried, so the loop round this one sees that. */
static void drop_unchanged(Hoister *self)
{
    Op *loop = self->loop;
    Ints dropped = ints_filled(loop->num_results, false);
    for (int i = 0; i < loop->num_results; i++) {
        dropped.at[i] =
            is_tensor(result(loop, i)->type) && for_yielded(loop, i) == for_carried(loop, i);
        if (!dropped.at[i])
            continue;
        replace_uses_within(for_carried(loop, i), for_init(loop, i), loop);
        replace_uses_within(result(loop, i), for_init(loop, i), enclosing(loop, FUNC_FUNC));
    }
    if (ints_find(dropped, true) >= 0)
        self->loop = for_without(loop, dropped);
}

void hoist_tensor_places(Hoister *self)
{
    for (int i = 0; i < self->loop->num_results && i < MAX_PLACES; i++) {
        Traffic traffic = {.carried = i};
        Diagnostic why;
        if (!is_tensor(result(self->loop, i)->type))
            continue;
        if (find_tensor_touches(self->loop, i, &traffic.touches, &why))
            hoist_places(self, &traffic);
        else
            keep_in_loop(self, self->loop, why.message);
    }
    if (self->has_changed)
        drop_unchanged(self);
    FOR_OPS (op, op_body(self->loop))
        if (op->kind == VECTOR_TRANSFER_READ && is_tensor(operand(op, 0)->type))
            hoist_places(self, &(Traffic){LIST(Touches, Touch, touch_of(op)), -1});
}
