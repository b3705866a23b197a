/* Allocating, copying, passing on and freeing the buffers that tensors lie in. */
#include "transform/bufferize/bufferizer.h"

Type *memref_type_for(Type *tensor)
{
    if (!is_tensor(tensor))
        return tensor;
    struct TypeData data = *tensor;
    data.kind = TYPE_MEMREF;
    data.layout = NULL;
    return type_intern(data);
}

Values build_dynamic_sizes(Builder *at, Value *memref)
{
    Values sizes = {0};
    for (int i = 0; i < memref->type->rank; i++)
        if (memref->type->shape[i] == DYNAMIC)
            PUSH(sizes, build_index(at, expr_extent(memref, i)));
    return sizes;
}

Value *build_alloc(Builder *at, Type *type, Values sizes)
{
    return result(build(at, MEMREF_ALLOC, sizes, TYPES(type), ATTRS(SEGMENTS(sizes.count, 0))), 0);
}

Value *build_alloc_like(Builder *at, Value *like)
{
    Type *type = memref_type(shape_of(like->type), like->type->element);
    return build_alloc(at, type, build_dynamic_sizes(at, like));
}

Storage read_only_storage(Value *memref)
{
    return (Storage){memref, NEW(Buffer), whole_place()};
}

Storage writable_storage(Value *memref, Block *home)
{
    Storage storage = read_only_storage(memref);
    storage.buffer->is_writable = true;
    storage.buffer->home = home;
    return storage;
}

Storage owned_storage(Bufferizer *self, Value *allocation, Block *home)
{
    Storage storage = writable_storage(allocation, home);
    storage.buffer->allocation = allocation;
    Buffers *owned = map_get(&self->owned, home);
    if (!owned)
        map_put(&self->owned, home, owned = NEW(Buffers));
    PUSH(*owned, storage.buffer);
    return storage;
}

static void build_noted_copy(Builder *at, const Value *tensor, Value *from, Value *to,
                             const char *reason)
{
    note(at->location, "copied %s%s: %s", tensor->name ? "%" : "",
         tensor->name ? tensor->name : "a tensor", reason);
    build(at, MEMREF_COPY, VALUES(from, to), NO_TYPES, NULL);
}

Storage copy_storage(Bufferizer *self, Builder *at, Value *tensor, const char *reason)
{
    Value *from = storage_of(self, tensor).memref;
    while (from->type->rank == UNRANKED && defined_by(from, MEMREF_CAST))
        from = operand(from->op, 0);
    if (from->type->rank == UNRANKED) {
        self->module->failed = true;
        fail(self->module->error, at->location,
             "cannot copy a tensor of unknown rank; tensor.cast it to a ranked type first");
        return read_only_storage(from);
    }
    Storage storage = owned_storage(self, build_alloc_like(at, from), at->block);
    if (reason && !is_undefined(self, tensor))
        build_noted_copy(at, tensor, from, storage.memref, reason);
    storage.memref = build_shaped_cast(at, storage.memref, memref_type_for(tensor->type));
    return storage;
}

Storage dense_storage(Bufferizer *self, Builder *at, Value *tensor, const char *reason)
{
    Storage storage = storage_of(self, tensor);
    return storage.memref->type->layout ? copy_storage(self, at, tensor, reason) : storage;
}

static bool may_overlap(Storage a, Storage b)
{
    return a.buffer == b.buffer && !places_disjoint(a.place, b.place);
}

Storage claim_storage(Bufferizer *self, Use *use, Storages *claimed)
{
    Storage storage = storage_of(self, use->value);
    const char *conflict = find_conflict(self, use);
    /* Its offsets count elements of the tensor, which in a view are not those of the buffer. */
    if (use->user->kind == VECTOR_SCATTER && storage.memref->type->layout)
        conflict = "a scatter needs it dense";
    for (int i = 0; !conflict && i < claimed->count; i++)
        if (may_overlap(storage, claimed->at[i]))
            conflict = "the op writes it twice";
    if (conflict)
        return copy_storage(self, builder_before(use->user), use->value,
                            access_of(use) == ACCESS_OVERWRITE ? NULL : conflict);
    PUSH(*claimed, storage);
    return storage;
}

static bool is_needless(const Bufferizer *self, Move move)
{
    Storage from = storage_of(self, move.tensor);
    return is_undefined(self, move.tensor) ||
           (from.buffer == move.to.buffer && same_place(from.place, move.to.place));
}

void move_tensors(Bufferizer *self, Builder *at, Moves moves, const char *reason)
{
    Moves needed = {0};
    for (int i = 0; i < moves.count; i++)
        if (!is_needless(self, moves.at[i]))
            PUSH(needed, moves.at[i]);
    Storages sources = ZEROED(Storages, needed.count);
    for (int i = 0; i < needed.count; i++) {
        sources.at[i] = storage_of(self, needed.at[i].tensor);
        for (int j = 0; j <= i; j++)
            if (may_overlap(sources.at[i], needed.at[j].to))
                sources.at[i] = copy_storage(self, at, needed.at[i].tensor,
                                             "it is overwritten before it has been moved");
    }
    for (int i = 0; i < needed.count; i++)
        build_noted_copy(at, needed.at[i].tensor, sources.at[i].memref, needed.at[i].to.memref,
                         reason);
}

Value *give_copy(Bufferizer *self, Builder *at, Value *tensor, const char *reason)
{
    Storage copy = copy_storage(self, at, tensor, reason);
    copy.buffer->allocation = NULL;
    return copy.memref;
}

Value *give_away(Bufferizer *self, Builder *at, Value *tensor, const char *reason)
{
    Storage storage = storage_of(self, tensor);
    Buffer *buffer = storage.buffer;
    if (!buffer->allocation || buffer->home != at->block || !is_whole_place(storage.place))
        return give_copy(self, at, tensor, reason);
    buffer->allocation = NULL;
    return storage.memref;
}

Value *stand_in_for(Bufferizer *self, Value *tensor)
{
    Value *stand_in = block_add_argument(block_create(), memref_type_for(tensor->type));
    map_put(&self->stand_ins, tensor, stand_in);
    map_put(&self->stand_ins, stand_in, tensor);
    return stand_in;
}

/* Before a branch nothing is freed: the blocks that follow may use it. */
void free_owned(Bufferizer *self, Block *block)
{
    Buffers *owned = self->module->how.leaks ? NULL : map_get(&self->owned, block);
    for (int i = 0; owned && !block->last->num_successors && i < owned->count; i++)
        if (owned->at[i]->allocation)
            build(builder_before(block->last), MEMREF_DEALLOC, VALUES(owned->at[i]->allocation),
                  NO_TYPES, NULL);
}
