/*
 * bufferization.to_tensor and materialize_in_destination. The tensor is what the memref holds at
 * that moment, so it uses that memory only until something may write there.
 */
#include "analysis/effects.h"
#include "transform/bufferize/bufferizer.h"

/* Each op that writes memory is checked against every loan, so their number is bounded. */
enum { MAX_LOANS = 1024 };

static bool materializes_in(const Op *op, const Value *memref)
{
    return op->kind == BUFFERIZATION_MATERIALIZE_IN_DESTINATION && operand(op, 1) == memref;
}

/* Updates in place cannot be seen if the next thing to happen to the memref is to be overwritten.
 */
static bool may_update(const Op *to_tensor)
{
    Value *memref = operand(to_tensor, 0);
    bool is_overwritten = false;
    FOR_USES (use, memref)
        is_overwritten |= materializes_in(use->user, memref);
    if (!is_overwritten || !op_attr(to_tensor, "writable"))
        return false;
    for (const Op *op = to_tensor->next; op; op = op->next)
        if (may_access(op, memref))
            return materializes_in(op, memref);
    return false;
}

static void evacuate(Bufferizer *self, Buffer *buffer, Builder *at, const char *reason)
{
    for (int i = 0; i < buffer->tensors.count; i++) {
        Value *value = buffer->tensors.at[i]->value;
        bind_tensor(self, value, copy_storage(self, at, value, reason));
    }
    buffer->tensors.count = 0;
}

static bool is_lent(Loans loans, Value *memref)
{
    for (int i = 0; i < loans.count; i++)
        if (may_alias(loans.at[i].memref, memref))
            return true;
    return false;
}

/* Views can be taken of it, and they have the types that those of an allocation would. */
static bool is_plain(Type *memref)
{
    Ints strides;
    int64_t offset;
    return !memref->memory_space &&
           (memref->rank == UNRANKED || memref_strides(memref, &strides, &offset));
}

void bufferize_to_tensor(Bufferizer *self, Op *op, Loans *loans)
{
    Builder *at = builder_before(op);
    Value *memref = operand(op, 0);
    Region *region = op->block->region;
    Storage storage = read_only_storage(memref);
    bind_tensor(self, result(op, 0), storage);
    if (is_constant_global(self->module, memref))
        return;
    if (!is_plain(memref->type) || region->first != region->last || loans->count >= MAX_LOANS) {
        bind_tensor(
            self, result(op, 0),
            copy_storage(self, at, result(op, 0), "the memref may change while it is in use"));
        return;
    }
    storage.buffer->home = op->block;
    storage.buffer->is_writable =
        op_attr(op, "restrict") && may_update(op) && !is_lent(*loans, memref);
    PUSH(*loans, (Loan){memref, storage.buffer});
}

static bool is_already_there(const Bufferizer *self, const Op *materialize)
{
    return storage_of(self, operand(materialize, 0)).memref == operand(materialize, 1);
}

void bufferize_materialize(Bufferizer *self, Op *op)
{
    if (!is_already_there(self, op))
        move_tensors(
            self, builder_before(op),
            LIST(Moves, Move, {operand(op, 0), writable_storage(operand(op, 1), op->block)}),
            "it was not computed in its destination");
}

void recall_loans(Bufferizer *self, Op *op, Loans *loans)
{
    if (!loans->count || !may_write_memory(op))
        return;
    int kept = 0;
    for (int i = 0; i < loans->count; i++) {
        Loan loan = loans->at[i];
        forget_unused(self, loan.buffer, op);
        if (may_write_to(op, loan.memref)) {
            loan.buffer->is_writable = false;
            if (!materializes_in(op, loan.memref) || !is_already_there(self, op))
                evacuate(self, loan.buffer, builder_before(op), "its memref is about to change");
        }
        if (loan.buffer->tensors.count || loan.buffer->is_writable)
            loans->at[kept++] = loan;
    }
    loans->count = kept;
}
