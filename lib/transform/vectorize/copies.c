/* Copies between memrefs: as transfers, or bypassed by the transfers that they serve. */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"
#include "transform/common/transfers.h"
#include "transform/vectorize/vectorizer.h"

/* How many ops away a copy is looked for, which keeps the time linear. */
enum { MAX_DISTANCE = 256 };

bool vectorize_copy(const Context *context, Op *copy, Diagnostic *why)
{
    if (copy->kind != MEMREF_COPY)
        return refuse(why, copy, "expected a memref.copy, found %s", copy->name);
    Value *from = operand(copy, 0), *to = operand(copy, 1);
    if (from->type->rank == UNRANKED || to->type->rank == UNRANKED ||
        !is_scalar(from->type->element))
        return refuse(why, copy, "it needs ranked memrefs of scalars");
    Builder *at = builder_before(copy);
    if (fits_one_vector(context, from->type) && has_static_shape(to->type)) {
        Transfer whole = {.base = from,
                          .indices = build_indices(at, whole_slice(from).offsets),
                          .type = vector_type(shape_of(from->type), from->type->element)};
        whole.vector = build_transfer_read(at, whole);
        whole.base = to;
        build_transfer_write(at, whole);
        set_tag(copy->previous, tag_of(copy));
    } else {
        build_copy(at, from, to);
        Op *structured = copy->previous;
        set_tag(structured, tag_of(copy));
        if (!vectorize_op(context, structured, (VectorStyle){0}, why)) {
            erase_op(structured);
            return false;
        }
    }
    erase_op(copy);
    return true;
}

/* A structured op that puts its one input, unconverted, in every element of its init. */
static bool passes_input(Op *op)
{
    if (!has_trait(op, STRUCTURED) || op->num_operands != 2)
        return false;
    Structured s = structured_of(op);
    return s.num_inputs == 1 && s.body->first == s.body->last &&
           operand(s.body->last, 0) == s.body->arguments.at[0] && map_is_identity(s.maps.at[1]) &&
           (is_scalar(operand(op, 0)->type) || map_is_identity(s.maps.at[0]));
}

static bool is_copy(Op *op)
{
    return (op->kind == MEMREF_COPY || passes_input(op)) && is_memref(operand(op, 0)->type) &&
           operand(op, 0)->type->rank == operand(op, 1)->type->rank;
}

/* `part` is `buffer`, or a box at its start. */
static bool is_corner_of(const Value *part, const Value *buffer)
{
    Op *view = defined_by(part, MEMREF_SUBVIEW);
    if (part == buffer || !view)
        return part == buffer;
    Slice slice = slice_of(view);
    return operand(view, 0) == buffer && part->type->rank == buffer->type->rank &&
           slices_equal(slice, slice_at(whole_slice((Value *)buffer).offsets, slice.sizes));
}

/* The last op before `op` that may write to `memref`, or that makes it; NULL if it is not known. */
static Op *last_writer(Op *op, Value *memref)
{
    for (int distance = 0; distance < MAX_DISTANCE; distance++) {
        bool leaves = !op->previous;
        op = leaves ? op_parent(op) : op->previous;
        if (leaves && op->kind != SCF_FOR && op->kind != SCF_IF)
            return NULL;
        if (op == view_root(memref)->op || may_write_to(op, memref))
            return op;
    }
    return NULL;
}

static bool is_written_between(Op *first, Op *last, Value *memref)
{
    Op *end = ancestor_in(first->block, last);
    for (Op *op = first; op != end; op = op->next)
        if (may_write_to(op, memref))
            return true;
    return end != last && may_write_to(end, memref);
}

static bool is_allocation(const Op *op)
{
    return op && (op->kind == MEMREF_ALLOC || op->kind == MEMREF_ALLOCA);
}

/* Gives the read what the buffer holds round the copy as its padding. */
static bool pad_like_buffer(Transfer *read, Op *copy, const Op *op, Diagnostic *why)
{
    Value *buffer = read->base;
    Op *fill = last_writer(copy, buffer);
    if (slices_equal(whole_slice(operand(copy, 1)), whole_slice(buffer)) || is_allocation(fill))
        return true;
    if (!fill || !passes_input(fill) || !is_scalar(operand(fill, 0)->type) ||
        operand(fill, 1) != buffer)
        return refuse(why, op, "what the buffer holds round the copy is not known");
    if (!can_pad_with(read, operand(fill, 0)))
        return refuse(why, op, "the buffer is filled with another value than the read's padding");
    read->padding = operand(fill, 0);
    return true;
}

static bool forward_read(Op *op, Diagnostic *why)
{
    Transfer read = transfer_of(op);
    Op *copy = last_writer(op, read.base);
    if (!copy || !is_copy(copy) || !is_corner_of(operand(copy, 1), read.base))
        return refuse(why, op, "the last write to its memref is not a copy into the start of it");
    if (is_written_between(copy, op, operand(copy, 0)))
        return refuse(why, op, "the source of the copy may change before this read");
    if (!pad_like_buffer(&read, copy, op, why))
        return false;
    if (!rebase_transfer(&read, operand(copy, 0)))
        return refuse(why, op, "it may read a row that was not copied");
    Value *vector = build_transfer_read(builder_before(op), read);
    set_tag(vector->op, tag_of(op));
    replace_op(op, VALUES(vector));
    return true;
}

static bool covers(const Transfer *write, Value *part)
{
    Slice written = transfer_footprint(write);
    for (int dim = 0; dim < written.sizes.count; dim++)
        if (!expr_is(written.offsets.at[dim], 0) ||
            !is_at_most(extent_of(part, dim), written.sizes.at[dim]))
            return false;
    return !write->mask;
}

static bool forward_write(Op *op, Diagnostic *why)
{
    Transfer write = transfer_of(op);
    Op *copy = op->next;
    for (int distance = 0; copy && distance < MAX_DISTANCE && !may_access(copy, write.base);
         distance++)
        copy = copy->next;
    if (!copy || !is_copy(copy) || !is_corner_of(operand(copy, 0), write.base))
        return refuse(why, op, "the next use of its memref is not a copy from the start of it");
    if (!(covers(&write, write.base) || covers(&write, operand(copy, 0))) ||
        !rebase_transfer(&write, operand(copy, 1)))
        return refuse(why, op, "it may not write exactly the rows and elements that are copied");
    build_transfer_write(builder_before(copy), write);
    set_tag(copy->previous, tag_of(op));
    set_tag(op, NULL);
    erase_op(copy);
    return true;
}

bool forward_transfer(Op *transfer, Diagnostic *why)
{
    if (transfer->kind != VECTOR_TRANSFER_READ && transfer->kind != VECTOR_TRANSFER_WRITE)
        return refuse(why, transfer, "expected a vector transfer, found %s", transfer->name);
    Type *base = transfer_of(transfer).base->type;
    if (!is_memref(base) || !is_scalar(base->element) || op_parent(transfer)->kind == VECTOR_MASK)
        return refuse(why, transfer, "it needs a memref of scalars, and no vector.mask round it");
    Value *buffer = view_root(transfer_of(transfer).base);
    if (!(transfer->num_results ? forward_read(transfer, why) : forward_write(transfer, why)))
        return false;
    if (is_allocation(buffer->op))
        erase_unread(buffer->op);
    return true;
}
