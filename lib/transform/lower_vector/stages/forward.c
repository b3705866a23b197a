/* A write feeds a later read of the same place, and dies if that is written again unread. */
#include "analysis/effects.h"
#include "transform/lower_vector/stages/parts.h"

/* How many ops a search looks at. A bound keeps the stage linear. */
enum { MOST_SKIPPED_OPS = 512 };

static bool is_same_place(const Op *op, const Transfer *transfer)
{
    if (op->kind != VECTOR_TRANSFER_WRITE)
        return false;
    Transfer write = transfer_of(op);
    return (is_tensor(write.base->type) || write.base == transfer->base) &&
           touch_same_elements(&write, transfer);
}

static bool misses(const Op *op, const Transfer *transfer)
{
    if (!is_transfer(op))
        return false;
    Transfer other = transfer_of(op);
    return (is_tensor(other.base->type) || other.base == transfer->base) &&
           slices_disjoint(transfer_footprint(&other), transfer_footprint(transfer));
}

/* The write of the same place among the versions of a tensor. */
static Op *find_tensor_write(const Transfer *transfer)
{
    Op *write = defined_by(transfer->base, VECTOR_TRANSFER_WRITE);
    for (int i = 0; write && i < MOST_SKIPPED_OPS; i++) {
        if (transfer->vector && !has_one_use(result(write, 0)))
            return NULL;
        if (is_same_place(write, transfer))
            return write;
        if (!transfer->vector && !misses(write, transfer))
            return NULL;
        write = defined_by(transfer_of(write).base, VECTOR_TRANSFER_WRITE);
    }
    return NULL;
}

/* The op that ran just before. A read looks out of a branch, or a loop that leaves it alone. */
static Op *op_before(Op *op, const Transfer *transfer)
{
    while (!op->previous) {
        op = op_parent(op);
        bool is_harmless =
            op->kind == SCF_IF || (op->kind == SCF_FOR && !may_write_to(op, transfer->base));
        if (transfer->vector || !is_harmless)
            return NULL;
    }
    return op->previous;
}

static Op *find_memref_write(Op *op, const Transfer *transfer)
{
    for (int i = 0; i < MOST_SKIPPED_OPS && (op = op_before(op, transfer)); i++) {
        if (is_same_place(op, transfer))
            return op;
        bool interferes = transfer->vector
                              ? op->kind != VECTOR_TRANSFER_WRITE && may_access(op, transfer->base)
                              : may_write_to(op, transfer->base);
        if (interferes && !misses(op, transfer))
            return NULL;
    }
    return NULL;
}

static bool forward(const Rewrite *self, Op *op)
{
    Transfer transfer = transfer_of(op);
    bool on_tensor = is_tensor(transfer.base->type);
    Op *write = on_tensor ? find_tensor_write(&transfer) : find_memref_write(op, &transfer);
    if (!write)
        return refuse(self->why, op,
                      "no write of the same elements, in bounds, reaches this op undisturbed");
    if (transfer.vector)
        return replace_by(write, on_tensor ? transfer_of(write).base : NULL);
    return replace_by(op, build_as_read(self->at, &transfer, transfer_of(write).vector));
}

const Stage forward_stage = {"forward", is_transfer, forward, 0};
