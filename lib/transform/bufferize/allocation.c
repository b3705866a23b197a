/*
 * One op gets a buffer of its own while the rest stay on tensors:
 *
 *                                      %buffer = memref.alloc
 *   %r = tensor.insert %x into %t  =>  copy %t to %buffer
 *                                      memref.store %x, %buffer
 *                                      %r = to_tensor %buffer
 */
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "dialect/tensor/shape.h"
#include "dialect/vector/build.h"
#include "dialect/vector/shapes.h"
#include "transform/bufferize/bufferizer.h"
#include "transform/common/tags.h"
#include "transform/expand/expand.h"
#include "transform/step.h"

/* The op that does the writing. */
static Op *writer_in(Op *op)
{
    return op->kind == VECTOR_MASK && masked_op(op) ? masked_op(op) : op;
}

Use *destination_use(Op *op, int index)
{
    Op *writer = writer_in(op);
    if (writer->kind == SCF_FOR || writer->kind == SCF_FORALL || has_trait(writer, STRUCTURED))
        return &writer->operands[writer->num_operands - writer->num_results + index];
    return index < writer->num_results && destination_of(result(writer, index))
               ? &writer->operands[1]
               : NULL;
}

bool fits_allocation(Op *op)
{
    bool has_tensor = false;
    for (int i = 0; i < op->num_results; i++) {
        Type *type = result(op, i)->type;
        if (is_tensor(type) &&
            (type->rank == UNRANKED || type->layout ||
             !(op->kind == TENSOR_PAD || op->kind == BUFFERIZATION_ALLOC_TENSOR ||
               destination_use(op, i))))
            return false;
        has_tensor |= is_tensor(type);
    }
    return has_tensor;
}

static bool is_only_copied(Use *use)
{
    if (use->user->kind == TENSOR_INSERT_SLICE || use->user->kind == TENSOR_PARALLEL_INSERT_SLICE)
        return use_index(use) == 0;
    return has_trait(use->user, STRUCTURED) && !is_destination(use);
}

/* Whether a tensor that may lie in the same buffer as a result is used after the block. */
static bool outlives_block(const Op *op)
{
    Values shared = op_results(op);
    uint64_t seen = fresh_mark();
    for (int i = 0; i < shared.count; i++)
        FOR_USES (use, shared.at[i]) {
            Op *user = use->user, *outer = ancestor_in(op->block, user);
            if (!is_shaped(use->value->type) || is_vector(use->value->type) || is_only_copied(use))
                continue;
            if (!outer || outer == op->block->last)
                return true;
            user = has_trait(user, TERMINATOR) ? op_parent(user) : user;
            for (int j = 0; user->mark != seen && j < user->num_results; j++)
                PUSH(shared, result(user, j));
            user->mark = seen;
        }
    return false;
}

static Value *build_buffer(Builder *at, const Allocation *how, Type *tensor, Values sizes)
{
    struct TypeData type = *memref_type_for(tensor);
    type.memory_space = how->memory_space > 0 ? i64_attr(how->memory_space) : NULL;
    Op *op = build(at, how->alloca ? MEMREF_ALLOCA : MEMREF_ALLOC, sizes, TYPES(type_intern(type)),
                   ATTRS(SEGMENTS(sizes.count, 0)));
    if (how->dealloc && !how->alloca)
        build(builder_before(at->block->last), MEMREF_DEALLOC, op_results(op), NO_TYPES, NULL);
    return result(op, 0);
}

static Value *build_seen_as_tensor(Builder *at, Value *memref, Type *type)
{
    Attr *attrs = ATTRS({"restrict", unit_attr()}, {"writable", unit_attr()});
    return result(build(at, BUFFERIZATION_TO_TENSOR, VALUES(memref), TYPES(type), attrs), 0);
}

static Value *build_seen_as_memref(Builder *at, Value *tensor)
{
    Op *op = build(at, BUFFERIZATION_TO_BUFFER, VALUES(tensor),
                   TYPES(memref_type_for(tensor->type)), ATTRS({"read_only", unit_attr()}));
    return result(op, 0);
}

static void copy_into(Builder *at, const Allocation *how, Value *tensor, Value *memref)
{
    if (how->copy == COPY_MATERIALIZE) {
        build(at, BUFFERIZATION_MATERIALIZE_IN_DESTINATION, VALUES(tensor, memref), NO_TYPES,
              ATTRS({"writable", unit_attr()}));
        return;
    }
    Value *source = build_seen_as_memref(at, tensor);
    if (how->copy == COPY_LINALG)
        build_copy(at, source, memref);
    else
        build(at, MEMREF_COPY, VALUES(source, memref), NO_TYPES, NULL);
}

/* A slice that is all of the buffer comes back with the buffer's type, which may say less. */
static void copy_into_slice(Builder *at, const Allocation *how, Value *tensor, Value *memref,
                            Slice slice, Ints kept)
{
    /* An empty slice at the very end of a buffer does not verify. */
    if (ints_find(static_values(slice.sizes), 0) >= 0)
        return;
    Value *view = build_reduced_slice(at, memref, slice, kept);
    tensor = build_shaped_cast(at, tensor, with_shape(tensor->type, shape_of(view->type)));
    copy_into(at, how, tensor, view);
}

static Value *allocate_pad(Op *pad, const Allocation *how, Value *padding)
{
    Builder *at = builder_before(pad);
    Type *type = result(pad, 0)->type;
    Values sizes = {0};
    for (int i = 0; i < type->rank; i++)
        if (type->shape[i] == DYNAMIC)
            PUSH(sizes, build_index(at, extent_of(result(pad, 0), i)));
    Value *buffer = build_buffer(at, how, type, sizes);
    if (is_defined_inside(padding, pad))
        padding = build_constant(at, constant_of(padding));
    build_fill(at, padding, buffer);
    set_tag(pad->previous, tag_of(pad));
    Slice inside = slice_at(mixed_list(pad, "static_low", 1), extents_of(operand(pad, 0)));
    copy_into_slice(at, how, operand(pad, 0), buffer, inside, ints_iota(type->rank));
    return buffer;
}

/* For an op that makes its result from nothing, and is replaced. */
static Value *allocate_source(Op *op, const Allocation *how)
{
    Builder *at = builder_before(op);
    Value *padding = op->kind == TENSOR_PAD ? uniform_padding(op) : NULL, *tensor = result(op, 0);
    Type *type = tensor->type;
    Value *buffer;
    if (padding && !pad_crops(op)) {
        buffer = allocate_pad(op, how, padding);
    } else if (op->kind == TENSOR_PAD || segment_size(op, 1)) {
        Value *contents =
            op->kind == TENSOR_PAD ? result(build_clone(at, op, NULL), 0) : op_segment(op, 1).at[0];
        buffer = build_buffer(at, how, type, build_dynamic_sizes(at, contents));
        copy_into(at, how, contents, buffer);
    } else {
        buffer = build_buffer(at, how, type, op_segment(op, 0));
    }
    name_after(buffer, tensor, "_buffer", NULL);
    replace_op(op, VALUES(build_seen_as_tensor(at, buffer, type)));
    return buffer;
}

static bool has_memref_form(Op *op)
{
    OpKind kind = (OpKind)writer_in(op)->kind;
    return has_trait(op, STRUCTURED) || kind == TENSOR_INSERT || kind == TENSOR_INSERT_SLICE ||
           kind == VECTOR_TRANSFER_WRITE || kind == LINALG_SOFTMAX;
}

/* Builds the op on `buffers`, one per result, before it. */
static void build_memref_form(Op *op, const Allocation *how, Values buffers)
{
    Builder *at = builder_before(op);
    if (op->kind == TENSOR_INSERT_SLICE) {
        copy_into_slice(at, how, operand(op, 0), buffers.at[0], slice_of(op), kept_dims(op));
    } else if (op->kind == TENSOR_INSERT) {
        build_store(at, operand(op, 0), buffers.at[0], operand_range(op, 2, op->num_operands - 2));
    } else if (op->kind == VECTOR_MASK) {
        Transfer write = transfer_of(masked_op(op));
        write.base = buffers.at[0];
        write.mask = operand(op, 0);
        build_transfer_write(at, write);
    } else {
        Values operands = op_operands(op);
        for (int i = 0; i < buffers.count; i++)
            operands.at[use_index(destination_use(op, i))] = buffers.at[i];
        for (int i = 0; i < operands.count; i++)
            if (is_tensor(operands.at[i]->type))
                operands.at[i] = build_seen_as_memref(at, operands.at[i]);
        build_clone_with(at, op, operands, NO_TYPES);
    }
    if (tag_of(op))
        set_tag(op->previous, tag_of(op));
}

static Values allocate_destinations(Op *op, const Allocation *how)
{
    Builder *at = builder_before(op);
    bool keeps_op = how->destination_only || !has_memref_form(op);
    Values buffers = {0}, tensors = {0};
    for (int i = 0; i < op->num_results; i++) {
        Type *type = result(op, i)->type;
        if (!is_tensor(type))
            continue;
        Use *use = destination_use(op, i);
        Value *buffer = build_buffer(at, how, type, build_dynamic_sizes(at, use->value));
        PUSH(buffers, name_after(buffer, result(op, i), "_buffer", NULL));
        bool is_overwritten = use->user == op && access_of(use) == ACCESS_OVERWRITE;
        if (!is_overwritten && !defined_by(use->value, TENSOR_EMPTY))
            copy_into(at, how, use->value, buffer);
        if (keeps_op)
            set_operand(use->user, use_index(use), build_seen_as_tensor(at, buffer, type));
    }
    if (keeps_op)
        return buffers;
    build_memref_form(op, how, buffers);
    for (int i = 0; i < buffers.count; i++)
        PUSH(tensors, build_seen_as_tensor(at, buffers.at[i], result(op, i)->type));
    replace_op(op, tensors);
    return buffers;
}

bool bufferize_to_allocation(Op *op, const Allocation *how, Values *buffers, Diagnostic *why)
{
    if (op_parent(op) && op_parent(op)->kind == VECTOR_MASK)
        op = op_parent(op);
    if (!fits_allocation(op))
        return refuse(why, op,
                      "expected a tensor.pad, a bufferization.alloc_tensor or an op that updates "
                      "a ranked tensor, found %s",
                      op->name);
    if ((how->dealloc || how->alloca) && outlives_block(op))
        return refuse(why, op, "its result would be used after the end of its buffer; leave out %s",
                      how->alloca ? "alloca" : "dealloc");
    *buffers = NO_VALUES;
    if (op->kind == TENSOR_PAD || op->kind == BUFFERIZATION_ALLOC_TENSOR)
        PUSH(*buffers, allocate_source(op, how));
    else
        *buffers = allocate_destinations(op, how);
    return true;
}
