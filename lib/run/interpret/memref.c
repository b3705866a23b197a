/* The memref dialect. */
#include "run/functions.h"
#include "run/interpret/machine.h"
#include "support/integer.h"

static void run_alloc(Machine *m, Instruction *in)
{
    Array *memref = new_sized_result(m, in, 0);
    if (segment_size(in->op, 1))
        trap(m, "a layout with symbols cannot be allocated; use memref.reinterpret_cast");
    fill_unspecified(m, memref);
    if (in->op->kind == MEMREF_ALLOCA) {
        memref->buffer->storage = STORAGE_STACK;
        memref->buffer->scope = m->scope;
    }
}

void free_buffer(Machine *m, const Instruction *in, Buffer *buffer)
{
    if (buffer->storage != STORAGE_HEAP)
        trap(m, "%s frees a %s; only free what memref.alloc gave", in->op->name,
             buffer->storage == STORAGE_STACK ? "buffer on the stack" : "global");
    if (!buffer->bytes)
        trap(m, "%s frees a buffer that was freed already", in->op->name);
    buffer_deallocate(buffer);
}

static void run_dealloc(Machine *m, Instruction *in)
{
    free_buffer(m, in, array_operand(m, in, 0)->buffer);
}

static void run_realloc(Machine *m, Instruction *in)
{
    Array old = *readable(m, array_operand(m, in, 0)), kept = *new_sized_result(m, in, 1);
    fill_unspecified(m, &kept);
    kept.sizes[0] = old.sizes[0] = min_int(kept.sizes[0], old.sizes[0]);
    array_copy(&kept, &old);
    run_dealloc(m, in);
}

static void run_store(Machine *m, Instruction *in)
{
    const Array *memref = writable(m, array_operand(m, in, 1));
    int64_t distance = checked_distance(m, memref, index_operands(m, in, 2, memref->rank));
    store_element(memref, distance, *operand_slot(m, in, 0));
}

static void run_atomic_rmw(Machine *m, Instruction *in)
{
    const Array *memref = writable(m, array_operand(m, in, 1));
    int64_t distance = checked_distance(m, memref, index_operands(m, in, 2, memref->rank));
    const Op *combiner = atomic_combiner(m, op_attr(in->op, "kind"), memref->element);
    Bits old = array_get(memref, distance), value = bits_operand(m, in, 0);
    array_set(memref, distance, combiner ? apply_binary(combiner, old, value) : value);
    set_bits_result(m, in, 0, old);
}

static void run_generic_atomic_rmw(Machine *m, Instruction *in)
{
    const Array *memref = writable(m, array_operand(m, in, 0));
    int64_t distance = checked_distance(m, memref, index_operands(m, in, 1, memref->rank));
    Bits old = array_get(memref, distance);
    push(m, (Slot){.bits = old});
    pop_arguments(m, in->regions[0], 0);
    array_set(memref, distance, bits_operand(m, run_region(m, in->regions[0]), 0));
    set_bits_result(m, in, 0, old);
}

void run_copy(Machine *m, Instruction *in)
{
    const Array *from = readable(m, array_operand(m, in, 0));
    const Array *to = destination(m, in, 1, 0);
    check_same_sizes(m, from, to);
    array_copy(to, from);
}

static void create_global(Machine *m, const Op *global, Type *type, Slot *slot)
{
    Attr *value = op_attr(global, "initial_value");
    set_constant(m, slot, type, value && value->kind != ATTR_UNIT ? value : NULL);
    Buffer *buffer = slot->array->buffer;
    buffer->storage = op_attr(global, "constant") ? STORAGE_CONSTANT : STORAGE_GLOBAL;
    if (!value && is_public(global))
        buffer_deallocate(buffer); /* it is defined elsewhere: only its contents are out of reach */
    else if (!value || value->kind == ATTR_UNIT)
        array_fill(slot->array, 0); /* as static storage is */
}

static void run_get_global(Machine *m, Instruction *in)
{
    Op *global = referenced_op(m, in, "name");
    Slot *slot = map_get(&m->globals, global);
    if (!slot) {
        slot = new_kept_slot(m);
        map_put(&m->globals, global, slot);
        create_global(m, global, result_type(in), slot);
    }
    assign(slot_at(m, in->results), share(*slot));
}

static void run_subview(Machine *m, Instruction *in)
{
    Array view = slice_view(m, in, 1, array_operand(m, in, 0), result_type(in));
    set_view_result(m, in, &view);
}

static void run_reinterpret_cast(Machine *m, Instruction *in)
{
    Array view = *array_operand(m, in, 0);
    int next = 1;
    mixed_attribute(m, in, "static_offsets", &next, &view.offset);
    view.rank = mixed_attribute(m, in, "static_sizes", &next, view.sizes).count;
    mixed_attribute(m, in, "static_strides", &next, view.strides);
    set_view_result(m, in, &view);
}

static void run_transpose(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    AffineMap *permutation = op_attr(in->op, "permutation")->map;
    Array view = *source;
    for (int i = 0; i < view.rank; i++) {
        view.sizes[i] = source->sizes[permutation->results[i]->number];
        view.strides[i] = source->strides[permutation->results[i]->number];
    }
    set_view_result(m, in, &view);
}

void set_retyped_result(Machine *m, const Instruction *in, int64_t shift, Ints sizes)
{
    Array view = *array_operand(m, in, 0);
    view.origin = wrapping_add(view.origin + wrapping_mul(view.offset, view.element_bytes), shift);
    view.offset = 0;
    view.element = result_type(in)->element;
    view.element_bytes = storage_bytes(view.element);
    if (view.origin % storage_bytes(element_of(view.element)))
        trap(m, "byte %" PRId64 " is not aligned for the elements of the view", view.origin);
    set_dense_shape(&view, sizes);
    set_view_result(m, in, &view);
}

static void run_view(Machine *m, Instruction *in)
{
    int64_t storage[MAX_RANK];
    Ints sizes = mixed_operands(m, in, shape_of(result_type(in)), &(int){2}, storage);
    set_retyped_result(m, in, index_operand(m, in, 1), sizes);
}

static void run_extract_strided_metadata(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    Array base = *source;
    base.rank = 0;
    base.offset = 0;
    /* The base of an empty memref has no element, so it must not be read. */
    if (!array_fits_buffer(&base))
        base = *new_temporary(m, source->element, (Ints){0});
    set_view_result(m, in, &base);
    set_bits_result(m, in, 1, (Bits)source->offset);
    for (int i = 0; i < source->rank; i++) {
        set_bits_result(m, in, 2 + i, (Bits)source->sizes[i]);
        set_bits_result(m, in, 2 + source->rank + i, (Bits)source->strides[i]);
    }
}

/* Made-up addresses keep runs alike. They are aligned, and tell buffers apart. */
static void run_extract_pointer(Machine *m, Instruction *in)
{
    const Array *memref = array_operand(m, in, 0);
    if (!memref->buffer->address)
        memref->buffer->address = m->last_address += MAX_BUFFER_BYTES;
    set_bits_result(m, in, 0, memref->buffer->address + (Bits)memref->origin);
}

static void run_alloca_scope(Machine *m, Instruction *in)
{
    m->scope++;
    run_and_push(m, in->regions[0]);
    leave_scope(m, in->op->num_results);
    pop_results(m, in);
}

const Rule memref_rules[] = {
    {MEMREF_ALLOC, run_alloc},
    {MEMREF_ALLOCA, run_alloc},
    {MEMREF_DEALLOC, run_dealloc},
    {MEMREF_REALLOC, run_realloc},
    {MEMREF_LOAD, run_load},
    {MEMREF_STORE, run_store},
    {MEMREF_COPY, run_copy},
    {MEMREF_ATOMIC_RMW, run_atomic_rmw},
    {MEMREF_GENERIC_ATOMIC_RMW, run_generic_atomic_rmw},
    {MEMREF_PREFETCH, run_nothing},
    {MEMREF_GET_GLOBAL, run_get_global},
    {MEMREF_DIM, run_dim},
    {MEMREF_RANK, run_rank},
    {MEMREF_SUBVIEW, run_subview},
    {MEMREF_CAST, run_cast},
    {MEMREF_MEMORY_SPACE_CAST, run_cast},
    {MEMREF_ASSUME_ALIGNMENT, run_cast},
    {MEMREF_COLLAPSE_SHAPE, run_collapse_shape},
    {MEMREF_EXPAND_SHAPE, run_expand_shape},
    {MEMREF_RESHAPE, run_reshape},
    {MEMREF_REINTERPRET_CAST, run_reinterpret_cast},
    {MEMREF_TRANSPOSE, run_transpose},
    {MEMREF_VIEW, run_view},
    {MEMREF_EXTRACT_STRIDED_METADATA, run_extract_strided_metadata},
    {MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, run_extract_pointer},
    {MEMREF_ALLOCA_SCOPE, run_alloca_scope},
    {0},
};
