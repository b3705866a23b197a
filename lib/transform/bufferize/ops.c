/* Gives storage to the tensors of the ops that are not control flow. */
#include "dialect/memref/layout.h"
#include "transform/bufferize/bufferizer.h"

/* A view of a view of ... this deep is copied, so that comparing places stays cheap. */
enum { MAX_VIEW_DEPTH = 48 };

void refuse_tensors(Bufferizer *self, const Op *op)
{
    self->module->failed = true;
    fail(self->module->error, op->location,
         "cannot bufferize %s on tensors; express it with linalg, tensor and scf.for ops",
         op->name);
}

static void drop(Bufferizer *self, Op *op)
{
    map_put(&self->dropped, op, op);
}

static void bufferize_empty(Bufferizer *self, Op *op)
{
    Type *type = memref_type_for(result(op, 0)->type);
    Value *allocation = build_alloc(builder_before(op), type, op_operands(op));
    map_put(&self->undefined, result(op, 0), op);
    bind_tensor(self, result(op, 0), owned_storage(self, allocation, op->block));
    drop(self, op);
}

/* Of an op that takes a slice of its operand `whole`, and has the slice's entries after it. */
static Value *build_subview(Builder *at, Op *op, int whole, Value *memref)
{
    static const char *const lists[] = {"static_offsets", "static_sizes", "static_strides"};
    Attr *attrs = ATTRS(SEGMENTS(1, segment_size(op, whole + 1), segment_size(op, whole + 2),
                                 segment_size(op, whole + 3)));
    Ints entries[3];
    for (int i = 0; i < 3; i++) {
        attrs = dictionary_with(attrs, lists[i], op_attr(op, lists[i]));
        entries[i] = attr_ints(op_attr(op, lists[i]));
    }
    Values operands = operand_range(op, whole, op->num_operands - whole);
    operands.at[0] = memref;
    Type *type = subview_type(memref->type, entries[0], entries[1], entries[2], kept_dims(op));
    return result(build(at, MEMREF_SUBVIEW, operands, TYPES(type), attrs), 0);
}

static Value *build_cast_view(Builder *at, Value *memref, Type *tensor)
{
    struct TypeData data = *memref_type_for(tensor);
    data.layout = memref->type->layout;
    return build_shaped_cast(at, memref, type_intern(data));
}

static Value *build_reshape(Builder *at, Op *op, Value *memref)
{
    bool expands = op->kind == TENSOR_EXPAND_SHAPE;
    DimGroups groups = reassociation_of(op);
    Type *type = expands ? expanded_type(memref->type, groups, shape_of(result(op, 0)->type))
                         : collapsed_type(memref->type, groups);
    Values operands = op_operands(op);
    operands.at[0] = memref;
    OpKind kind = expands ? MEMREF_EXPAND_SHAPE : MEMREF_COLLAPSE_SHAPE;
    return result(build(at, kind, operands, TYPES(type), op->attrs), 0);
}

static bool is_contiguous(Type *memref, Ints strides, Ints group)
{
    int64_t expected = 0;
    for (int i = group.count - 1; i >= 0; i--) {
        int64_t size = memref->shape[group.at[i]], stride = strides.at[group.at[i]];
        if (size == 1)
            continue;
        if (expected && (expected == DYNAMIC || stride != expected))
            return false;
        expected = size_mul(stride, size);
    }
    return true;
}

static bool can_collapse(Type *memref, DimGroups groups)
{
    Ints strides;
    int64_t offset;
    memref_strides(memref, &strides, &offset);
    for (int i = 0; i < groups.count; i++)
        if (!is_contiguous(memref, strides, groups.at[i]))
            return false;
    return collapsed_type(memref, groups) != NULL;
}

static Storage viewed_storage(Bufferizer *self, Builder *at, Op *op)
{
    Value *source = operand(op, 0);
    Storage storage = storage_of(self, source);
    if (place_depth(storage.place) > MAX_VIEW_DEPTH)
        return copy_storage(self, at, source, "it is too many views away from its buffer");
    if (result(op, 0)->type->rank == UNRANKED)
        return dense_storage(self, at, source, "a tensor of unknown rank must be dense");
    if (op->kind == TENSOR_COLLAPSE_SHAPE && storage.memref->type->layout &&
        !can_collapse(storage.memref->type, reassociation_of(op)))
        return copy_storage(self, at, source, "the dims to collapse may not be contiguous");
    return storage;
}

static void bufferize_view(Bufferizer *self, Op *op)
{
    Builder *at = builder_before(op);
    Storage storage = viewed_storage(self, at, op);
    if (op->kind == TENSOR_EXTRACT_SLICE)
        storage.memref = build_subview(at, op, 0, storage.memref);
    else if (op->kind == TENSOR_CAST)
        storage.memref = build_cast_view(at, storage.memref, result(op, 0)->type);
    else
        storage.memref = build_reshape(at, op, storage.memref);
    storage.place = touched_place(&op->operands[0], storage.place);
    if (is_undefined(self, operand(op, 0)))
        map_put(&self->undefined, result(op, 0), op);
    bind_tensor(self, result(op, 0), storage);
    drop(self, op);
}

Move insertion_move(Builder *at, Op *insertion, Storage destination)
{
    destination.memref = build_subview(at, insertion, 1, destination.memref);
    destination.place = touched_place(&insertion->operands[1], destination.place);
    return (Move){operand(insertion, 0), destination};
}

static void bufferize_insert_slice(Bufferizer *self, Op *op)
{
    Storage part = storage_of(self, operand(op, 0)), whole = storage_of(self, operand(op, 1));
    if (part.buffer != whole.buffer ||
        !same_place(part.place, touched_place(&op->operands[1], whole.place))) {
        whole = claim_storage(self, &op->operands[1], &(Storages){0});
        Builder *at = builder_before(op);
        move_tensors(self, at, LIST(Moves, Move, insertion_move(at, op, whole)),
                     "it was not computed where it is inserted");
    }
    bind_tensor(self, result(op, 0), whole);
    drop(self, op);
}

static void bufferize_call(Bufferizer *self, Op *op)
{
    Builder *at = builder_before(op);
    for (int i = 0; i < op->num_operands; i++)
        if (is_tensor(operand(op, i)->type))
            map_put(&self->operands, &op->operands[i],
                    dense_storage(self, at, operand(op, i), "an argument must be dense").memref);
    Op *callee = find_symbol(&self->module->symbols, op, "callee");
    for (int i = 0; i < op->num_results; i++) {
        if (!is_tensor(result(op, i)->type))
            continue;
        Value *memref = stand_in_for(self, result(op, i));
        bind_tensor(self, result(op, i),
                    callee && !op_body(callee) ? read_only_storage(memref)
                                               : owned_storage(self, memref, op->block));
    }
}

static bool is_only_prefetched(const Value *memref)
{
    FOR_USES (use, memref)
        if (use->user->kind != MEMREF_PREFETCH &&
            (use->user->kind != MEMREF_COLLAPSE_SHAPE || !is_only_prefetched(result(use->user, 0))))
            return false;
    return true;
}

static void bufferize_to_buffer(Bufferizer *self, Op *op)
{
    Builder *at = builder_before(op);
    Value *tensor = operand(op, 0), *memref = storage_of(self, tensor).memref;
    bool is_argument =
        !memref->op && memref->type == result(op, 0)->type && is_only_prefetched(result(op, 0));
    Value *copy =
        is_argument || (op_attr(op, "read_only") && is_constant_global(self->module, memref))
            ? memref
            : give_copy(self, at, tensor, "the program may write to the buffer");
    PUSH(self->replaced, result(op, 0));
    PUSH(self->replacements, build_shaped_cast(at, copy, result(op, 0)->type));
    drop(self, op);
}

/* For an op that does the same on memrefs, where it has no result for a destination. */
static void bufferize_operands(Bufferizer *self, Op *op)
{
    Storages claimed = {0}, results = {0};
    for (int i = 0; i < op->num_operands; i++) {
        Use *use = &op->operands[i];
        if (!is_tensor(use->value->type))
            continue;
        bool is_written = is_destination(use);
        Storage storage =
            is_written ? claim_storage(self, use, &claimed) : storage_of(self, use->value);
        if (is_written)
            PUSH(results, storage);
        map_put(&self->operands, use, storage.memref);
    }
    for (int i = 0; i < results.count; i++)
        bind_tensor(self, result(op, i), results.at[i]);
}

/* Its offsets count elements in row-major order, which are distances only in a dense buffer. */
static void bufferize_gather(Bufferizer *self, Op *op)
{
    Storage base = storage_of(self, operand(op, 0));
    Type *type = base.memref->type;
    Ints strides;
    int64_t offset;
    memref_strides(type, &strides, &offset);
    if (ints_find(strides, DYNAMIC) >= 0 || !ints_equal(strides, dense_strides(shape_of(type))))
        base = dense_storage(self, builder_before(op), operand(op, 0), "a gather needs it dense");
    map_put(&self->operands, &op->operands[0], base.memref);
}

static void bufferize_op(Bufferizer *self, Op *op, Loans *loans)
{
    switch (op->kind) {
    case TENSOR_EMPTY:
        bufferize_empty(self, op);
        break;
    case TENSOR_INSERT_SLICE:
        bufferize_insert_slice(self, op);
        break;
    case FUNC_CALL:
        bufferize_call(self, op);
        break;
    case BUFFERIZATION_TO_TENSOR:
        bufferize_to_tensor(self, op, loans);
        drop(self, op);
        break;
    case BUFFERIZATION_MATERIALIZE_IN_DESTINATION:
        bufferize_materialize(self, op);
        drop(self, op);
        break;
    case BUFFERIZATION_TO_BUFFER:
        bufferize_to_buffer(self, op);
        break;
    case VECTOR_GATHER:
        bufferize_gather(self, op);
        break;
    case TENSOR_DIM:
    case TENSOR_RANK:
    case TENSOR_EXTRACT:
    case TENSOR_INSERT:
        bufferize_operands(self, op);
        break;
    default:
        if (is_tensor_view(op))
            bufferize_view(self, op);
        else if (has_trait(op, READS | WRITES))
            bufferize_operands(self, op);
        else if (!op->num_regions)
            refuse_tensors(self, op);
    }
}

void bufferize_block(Bufferizer *self, Block *block)
{
    Loans loans = {0};
    for (Op *op = block->first; op != block->last && !self->module->failed; op = op->next) {
        recall_loans(self, op, &loans);
        if (touches_tensors(op))
            bufferize_op(self, op, &loans);
        if (op->num_regions)
            bufferize_regions(self, op);
    }
}
