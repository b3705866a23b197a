/*
 * Decides whether an op may write in place: no tensor in the same buffer may have the written
 * elements read later, directly or through the views and updates that are made of it.
 *
 * A loop writes only to what it carries or allocates, so "later" never means another trip, and
 * equal index expressions are equal numbers.
 */
#include <stdlib.h>

#include "dialect/linalg/structured.h"
#include "transform/bufferize/bufferizer.h"

/* The uses that one decision looks at. Past that it copies, which keeps the walk linear. */
enum { MAX_VISITS = 600 };

typedef struct {
    const Bufferizer *bufferizer;
    Use *destination;
    int position;
    Place *target;  /* the whole destination */
    Place *written; /* its part; found when first needed */
    int visits;
} Write;

static int latest_first(const void *a, const void *b)
{
    return ((const TimedUse *)b)->until - ((const TimedUse *)a)->until;
}

static void time_uses(const Bufferizer *self, Tensor *tensor)
{
    FOR_USES (use, tensor->value) {
        if (use->user->kind == TENSOR_DIM)
            continue;
        Op *repeater = repeating_op(value_block(tensor->value), use->user);
        int until = repeater ? span_of(&self->timeline, repeater).end
                             : span_of(&self->timeline, use->user).start;
        PUSH(tensor->uses, (TimedUse){use, until});
    }
    if (tensor->uses.count > 1)
        qsort(tensor->uses.at, (size_t)tensor->uses.count, sizeof(TimedUse), latest_first);
}

void bind_tensor(Bufferizer *self, Value *value, Storage storage)
{
    Tensor *tensor = NEW(Tensor);
    *tensor = (Tensor){.value = value, .storage = storage};
    map_put(&self->tensors, value, tensor);
    if (!storage.memref->name && storage.memref->op)
        storage.memref->name = value->name;
    if (is_undefined(self, value))
        return;
    time_uses(self, tensor);
    if (tensor->uses.count)
        PUSH(storage.buffer->tensors, tensor);
}

Storage storage_of(const Bufferizer *self, const Value *value)
{
    return ((Tensor *)map_get(&self->tensors, value))->storage;
}

bool is_undefined(const Bufferizer *self, const Value *value)
{
    return map_get(&self->undefined, value) != NULL;
}

/* Forgets the tensor at `index` if nothing uses it from `position` on. */
static bool forget_if_unused(Buffer *buffer, int index, int position)
{
    if (buffer->tensors.at[index]->uses.at[0].until >= position)
        return false;
    buffer->tensors.at[index] = LAST(buffer->tensors);
    buffer->tensors.count--;
    return true;
}

void forget_unused(const Bufferizer *self, Buffer *buffer, const Op *op)
{
    int position = span_of(&self->timeline, op).start;
    for (int i = buffer->tensors.count - 1; i >= 0; i--)
        forget_if_unused(buffer, i, position);
}

static Place *written_place(Write *write)
{
    if (!write->written)
        write->written = touched_place(write->destination, write->target);
    return write->written;
}

static bool is_hit(Write *write, Place *place)
{
    return !places_disjoint(place, written_place(write));
}

static bool sees_write(Write *write, const Use *use, Place *place);

static bool any_use_sees_write(Write *write, const Value *value, Place *place)
{
    if (is_undefined(write->bufferizer, value))
        return false;
    FOR_USES (use, value)
        if (sees_write(write, use, place))
            return true;
    return false;
}

/* The insertions of one trip of an scf.forall happen together. */
static bool is_replaced_by_trip(Write *write, const Use *use, Place *place)
{
    FOR_OPS (insertion, use->user->block)
        if (operand(insertion, 1) == use->value &&
            place_covers(touched_place(&insertion->operands[1], place), written_place(write)))
            return true;
    return false;
}

/* For a use, after the write, of a tensor at `place`. */
static bool sees_write(Write *write, const Use *use, Place *place)
{
    if (++write->visits > MAX_VISITS)
        return true;
    Access access = access_of(use);
    if (access == ACCESS_SHAPE || access == ACCESS_OVERWRITE)
        return false;
    Place *touched = touched_place(use, place);
    if (access == ACCESS_READ)
        return is_hit(write, touched);
    if (access == ACCESS_VIEW)
        return is_hit(write, touched) && any_use_sees_write(write, result_for(use), touched);
    if (use->user->kind == TENSOR_PARALLEL_INSERT_SLICE)
        return !is_replaced_by_trip(write, use, place);
    if (access == ACCESS_REPLACE && place_covers(touched, written_place(write)))
        return false;
    return any_use_sees_write(write, result_for(use), place);
}

/* Each element is read in the very iteration that writes it, and in no other. */
static bool reads_in_step(const Write *write, const Use *use, Place *place)
{
    if (!has_trait(use->user, STRUCTURED) || is_destination(use))
        return false;
    Structured s = structured_of(use->user);
    AffineMap *map = s.maps.at[use_index(use)];
    return map == s.maps.at[use_index(write->destination)] && map_is_permutation(map) &&
           same_place(place, write->target);
}

/* Earlier destinations have their storage, and an insertion sets its source aside if it must. */
static bool is_settled(const Write *write, const Use *use, Place *place)
{
    return (is_destination(use) && use <= write->destination) ||
           use->user->kind == TENSOR_INSERT_SLICE || reads_in_step(write, use, place);
}

static bool are_alternatives(Op *a, Op *b)
{
    for (Op *parent = op_parent(a); parent; a = parent, parent = op_parent(a))
        if ((parent->kind == SCF_IF || parent->kind == SCF_INDEX_SWITCH) && is_within(b, parent))
            return !ancestor_in(a->block, b);
    return false;
}

static bool timed_use_sees_write(Write *write, const TimedUse *timed, Place *place)
{
    Op *writer = write->destination->user, *user = timed->use->user;
    if (user == writer ? is_settled(write, timed->use, place) : are_alternatives(user, writer))
        return false;
    return is_hit(write, place) && sees_write(write, timed->use, place);
}

static const char *reason_for(const Write *write, const TimedUse *timed)
{
    if (write->visits > MAX_VISITS)
        return "too many later uses share its buffer to check them all";
    return timed->use->user == write->destination->user ? "the op also reads the old value"
                                                        : "the old value is read later";
}

const char *find_conflict(Bufferizer *self, Use *use)
{
    Storage storage = storage_of(self, use->value);
    if (!storage.buffer->is_writable)
        return "arguments and constants are never written";
    if (repeating_op(storage.buffer->home, use->user))
        return "each trip of a loop needs the old value";
    Write write = {self, use, span_of(&self->timeline, use->user).start, storage.place, NULL, 0};
    for (int i = storage.buffer->tensors.count - 1; i >= 0; i--) {
        if (forget_if_unused(storage.buffer, i, write.position))
            continue;
        Tensor *tensor = storage.buffer->tensors.at[i];
        for (int j = 0; j < tensor->uses.count && tensor->uses.at[j].until >= write.position; j++)
            if (++write.visits > MAX_VISITS ||
                timed_use_sees_write(&write, &tensor->uses.at[j], tensor->storage.place))
                return reason_for(&write, &tensor->uses.at[j]);
    }
    return NULL;
}
