/* Which part of a tensor or memref each op in a loop touches. */
#include "analysis/effects.h"
#include "dialect/memref/layout.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/patterns.h"
#include "transform/hoist/hoister.h"

/* A scalar is a box of size 1, and a vector lies along the last dims. */
static Slice element_box(const Op *op, int first_index, int rank, Type *type)
{
    Ints sizes = ints_filled(rank, 1);
    for (int i = 1; i <= type->rank && i <= rank; i++)
        sizes.at[rank - i] = type->shape[type->rank - i];
    return slice_at(indices_of(operand_range(op, first_index, rank)), constant_exprs(sizes));
}

/* The same box in the memref that `whole` is a subview or cast of, for as long as it is one. */
static void widen(Touch *touch)
{
    for (Op *view;
         (view = defined_by(touch->whole = without_cast(touch->whole), MEMREF_SUBVIEW));) {
        int rank = operand(view, 0)->type->rank;
        Ints kept = kept_dims(view);
        Slice inner =
            slice_at(constant_exprs(ints_filled(rank, 0)), constant_exprs(ints_filled(rank, 1)));
        for (int i = 0; i < kept.count; i++) {
            inner.offsets.at[kept.at[i]] = touch->box.offsets.at[i];
            inner.sizes.at[kept.at[i]] = touch->box.sizes.at[i];
            inner.strides.at[kept.at[i]] = touch->box.strides.at[i];
        }
        touch->box = slice_compose(slice_of(view), inner);
        touch->whole = operand(view, 0);
    }
}

Touch touch_of(Op *op)
{
    Ints readers =
        INTS(VECTOR_TRANSFER_READ, TENSOR_EXTRACT_SLICE, TENSOR_EXTRACT, MEMREF_LOAD, VECTOR_LOAD);
    Ints writers =
        INTS(VECTOR_TRANSFER_WRITE, TENSOR_INSERT_SLICE, TENSOR_INSERT, MEMREF_STORE, VECTOR_STORE);
    Touch touch = {.op = op, .writes = ints_find(writers, op->kind) >= 0};
    if (!touch.writes && ints_find(readers, op->kind) < 0)
        return (Touch){.op = op, .writes = may_write_memory(op)};
    touch.base = operand(op, touch.writes);
    Type *type = (touch.writes ? operand(op, 0) : result(op, 0))->type;
    if (type->scalable || !is_scalar(touch.base->type->element))
        return touch;
    if (is_transfer(op)) {
        Transfer transfer = transfer_of(op);
        touch.box = transfer_footprint(&transfer);
    } else {
        touch.box = is_tensor(type)
                        ? slice_of(op)
                        : element_box(op, 1 + touch.writes, touch.base->type->rank, type);
    }
    touch.whole = touch.base;
    if (is_memref(touch.base->type))
        widen(&touch);
    return touch;
}

Touches memory_touches(const Op *loop)
{
    Ops ops = ops_within(loop);
    Touches touches = {0};
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        bool only_holds_ops = op->num_regions && !has_trait(op, READS | WRITES);
        if (!only_holds_ops && op->kind != MEMREF_PREFETCH &&
            (may_read_memory(op) || may_write_memory(op)))
            PUSH(touches, touch_of(op));
    }
    return touches;
}

/* Adds the readers of one version, and finds the one use that makes the next or ends the chain. */
static bool find_onward_use(Value *version, Touches *touches, Use **onward, Diagnostic *why)
{
    *onward = NULL;
    FOR_USES (use, version) {
        Op *op = use->user;
        Touch touch = touch_of(op);
        bool is_base = touch.base && use_index(use) == touch.writes;
        if (is_base && !touch.writes)
            PUSH(*touches, touch);
        else if (op->kind == TENSOR_DIM)
            continue;
        else if (*onward || !(is_base || op->kind == SCF_FOR || op->kind == SCF_YIELD))
            return refuse(why, op, "%s uses the whole tensor", op->name);
        else
            *onward = use;
    }
    return true;
}

bool find_tensor_touches(const Op *loop, int index, Touches *touches, Diagnostic *why)
{
    Use *onward;
    for (Value *version = for_carried(loop, index);;) {
        if (!find_onward_use(version, touches, &onward, why))
            return false;
        if (onward == &op_body(loop)->last->operands[index])
            return true;
        Op *op = onward ? onward->user : NULL;
        if (!op || op->block != op_body(loop) || op->kind == SCF_YIELD)
            return refuse(why, loop, "the loop does not just update the tensor and pass it on");
        int next = op->kind == SCF_FOR ? use_index(onward) - FOR_BOUNDS : 0;
        if (op->kind != SCF_FOR)
            PUSH(*touches, touch_of(op));
        else if (!find_tensor_touches(op, next, touches, why))
            return false;
        version = result(op, next);
    }
}

/* No two positions share an element. */
static bool has_distinct_elements(Type *memref)
{
    Layout layout;
    if (!memref->layout)
        return true;
    if (!find_layout(memref, &layout))
        return false;
    int64_t span = 1;
    for (int i = memref->rank - 1; i >= 0; i--) {
        if (span == DYNAMIC || layout.strides.at[i] < span)
            return false;
        span = size_mul(layout.strides.at[i], memref->shape[i]);
    }
    return true;
}

bool may_overlap_touches(const Touch *a, const Touch *b)
{
    if (is_tensor(a->base->type))
        return !a->whole || !b->whole || !slices_disjoint(a->box, b->box);
    if (!may_access(b->op, a->base))
        return false;
    return !a->whole || a->whole != b->whole || !has_distinct_elements(a->whole->type) ||
           !slices_disjoint(a->box, b->box);
}
