/* Gives each id one box of a chain of elementwise vector ops. */
#include "analysis/effects.h"
#include "analysis/index.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/common/parallel.h"
#include "transform/distribute/distribute.h"
#include "transform/distribute/pieces.h"

typedef struct {
    Cutter cutter;
    Op *write;
    Op *start; /* what cannot be cut is computed before this */
    Box box;
} Pointwise;

bool is_pointwise(const Op *op)
{
    return (has_trait(op, ELEMENTWISE) || op->kind == VECTOR_CONTRACT) && op->num_results == 1 &&
           is_vector(result(op, 0)->type) && result(op, 0)->type->rank &&
           !result(op, 0)->type->scalable && op_parent(op)->kind != VECTOR_MASK;
}

/* No id may read what another writes. */
static bool may_follow(Cutter *cutter, Op *op, Box box)
{
    Pointwise *self = (Pointwise *)cutter;
    if (is_whole(result(op, 0), box))
        return false;
    if (op->kind != VECTOR_TRANSFER_READ || is_tensor(operand(op, 0)->type))
        return op->kind == ARITH_CONSTANT || op->block == self->write->block;
    if (op->block != self->write->block || !reads_same_at(op, self->start))
        return false;
    Transfer read = transfer_of(op), write = transfer_of(self->write);
    return !may_write_to(self->write, read.base) ||
           (read.base == write.base && touch_same_elements(&read, &write) &&
            same_box(box, self->box));
}

static Value *fetch(Cutter *cutter, Value *value, Box box)
{
    Pointwise *self = (Pointwise *)cutter;
    if (is_whole(value, box))
        return value;
    return build_box_read(cutter->at, build_spill(builder_before(self->start), value), box);
}

static Op *sole_user(const Op *op)
{
    Use *first = result(op, 0)->uses;
    FOR_USES (use, result(op, 0))
        if (use->user != first->user)
            return NULL;
    return first && first->user->block == op->block ? first->user : NULL;
}

/* The write that ends the chain. A chain without a suitable one goes through a new tensor. */
static Op *final_write(Op *op)
{
    Op *user = sole_user(op);
    for (; user && is_pointwise(user) && has_trait(user, ELEMENTWISE); user = sole_user(op))
        op = user;
    Value *vector = result(op, 0);
    if (user && user->kind == VECTOR_TRANSFER_WRITE && operand(user, 0) == vector &&
        can_cut_transfer(user)) {
        Transfer write = transfer_of(user);
        if (!user->num_results || (is_in_bounds(&write) && !write.mask))
            return user;
    }
    Builder *at = builder_after(op);
    Value *tensor = build_spill(at, vector);
    Value *whole = build_box_read(at, tensor, whole_box(vector));
    FOR_USES (use, vector)
        if (use->user != tensor->op)
            set_operand(use->user, use_index(use), whole);
    return tensor->op;
}

/* The forall round `write`, if it has these counts and all its points do the very same. */
static Op *idle_ids(Op *write, Exprs counts)
{
    Op *forall = op_parent(write);
    if (forall->kind != SCF_FORALL || write->num_results || forall->num_results ||
        write->block->arguments.count != counts.count)
        return NULL;
    for (int i = 0; i < counts.count; i++) {
        Value *id = write->block->arguments.at[i];
        IndexRange range;
        if (id->uses || !range_of_index(id, &range) || !expr_is(range.lower, 0) ||
            !expr_is(range.step, 1) || range.upper != counts.at[i])
            return NULL;
    }
    FOR_OPS (op, write->block)
        if (op != write && (may_write_memory(op) || may_access(op, operand(write, 1))))
            return NULL;
    return forall;
}

static Op *build_ids(Op *write, Exprs counts, bool is_serial)
{
    Builder *at = builder_before(write);
    Values outputs = operand_range(write, 1, write->num_results);
    if (!is_serial)
        return build_forall(at, counts, outputs, NULL);
    Values bounds = build_indices(at, EXPRS(expr_constant(0), counts.at[0], expr_constant(1)));
    return build_for(at, bounds.at[0], bounds.at[1], bounds.at[2], outputs);
}

static void write_piece(Builder *at, Op *loop, Transfer piece)
{
    if (loop->kind == SCF_FOR) {
        piece.base = loop->num_results ? for_carried(loop, 0) : piece.base;
        Value *written = build_transfer_write(at, piece);
        build_yield(at, written ? VALUES(written) : NO_VALUES);
    } else if (loop->num_results) {
        Slice slice = transfer_footprint(&piece);
        piece.base = build_slice(at, forall_shared(loop, 0), slice);
        piece.indices = build_indices(at, constant_exprs(ints_filled(piece.indices.count, 0)));
        build_parallel_insert(loop, build_transfer_write(at, piece), 0, slice);
    } else {
        build_transfer_write(at, piece);
    }
}

static Op *distribute_write(Op *write, Ints counts, bool is_serial)
{
    Exprs trips = {0};
    for (int dim = 0; dim < counts.count; dim++)
        if (counts.at[dim] > 1)
            PUSH(trips, expr_constant(counts.at[dim]));
    Op *existing = is_serial ? NULL : idle_ids(write, trips);
    Op *loop = existing ? existing : build_ids(write, trips, is_serial);
    Builder *at = builder_at_end(op_body(loop), write->location);
    Value *vector = operand(write, 0);
    Box box = whole_box(vector);
    box.sizes = ints_copy(box.sizes);
    for (int dim = 0, next = 0; dim < counts.count; dim++)
        if (counts.at[dim] > 1) {
            Value *id = op_body(loop)->arguments.at[next++];
            box.sizes.at[dim] /= counts.at[dim];
            box.offsets.at[dim] =
                expr_times(expr_value(id->name ? id : named(id, "id")), box.sizes.at[dim]);
        }
    Pointwise self = {
        {.at = at, .may_follow = may_follow, .fetch = fetch}, write, existing ? write : loop, box};
    Transfer piece = cut_transfer(&self.cutter, write, box);
    piece.vector = cut_piece(&self.cutter, vector, box);
    write_piece(at, loop, piece);
    replace_op(write, op_results(loop));
    erase_dead_chain(vector);
    return loop;
}

static Ints default_counts(Ints shape)
{
    Ints counts = ints_filled(shape.count, 1);
    for (int dim = 0; dim < shape.count && ints_product(counts) == 1; dim++) {
        counts.at[dim] = min_int(shape.at[dim], DEFAULT_LANES);
        while (shape.at[dim] % counts.at[dim])
            counts.at[dim]--;
    }
    return counts;
}

static bool check_pointwise(Op *op, Ints *counts, bool is_serial, Diagnostic *why)
{
    if (!is_pointwise(op))
        return refuse(why, op,
                      "it is not an elementwise op or a contraction on vectors of fixed "
                      "size; run ir-vectorize first");
    Ints shape = shape_of(result(op, 0)->type);
    if (is_serial && shape.count != 1)
        return refuse(why, op, "its vector is not 1-D; use 'pointwise'");
    if (!counts->count)
        *counts = default_counts(shape);
    if (counts->count > shape.count)
        return refuse(why, op, "its vector has %d dims; give no more multiplicities", shape.count);
    for (int dim = 0; dim < counts->count; dim++)
        if (shape.at[dim] % counts->at[dim])
            return refuse(why, op, "%lld does not divide dim %d, of size %lld; give a divisor",
                          (long long)counts->at[dim], dim, (long long)shape.at[dim]);
    return ints_product(*counts) > 1 ||
           refuse(why, op, "it would be one piece; give a multiplicity above 1");
}

Op *distribute_pointwise(Op *op, Ints counts, bool is_serial, Diagnostic *why)
{
    if (!check_pointwise(op, &counts, is_serial, why))
        return NULL;
    return distribute_write(final_write(op), counts, is_serial);
}
