/* Reading operands and making results, with the checks that all ops share. */
#include <math.h>
#include <string.h>

#include "dialect/arith/combiner.h"
#include "ir/syntax.h"
#include "run/functions.h"
#include "run/interpret/machine.h"

void assign(Slot *slot, Slot value)
{
    array_release(slot->array);
    *slot = value;
}

Slot share(Slot value)
{
    if (value.array)
        array_retain(value.array);
    return value;
}

Slot take_operand(Machine *m, const Instruction *in, int index)
{
    Slot *slot = operand_slot(m, in, index), value = *slot;
    if (!in->is_last_use[index])
        return share(value);
    slot->array = NULL;
    return value;
}

const int64_t *index_operands(Machine *m, const Instruction *in, int first, int count)
{
    m->numbers.count = 0;
    for (int i = 0; i < count; i++)
        PUSH(m->numbers, index_operand(m, in, first + i));
    PUSH(m->numbers, 0); /* so that even an empty list has an address */
    return m->numbers.at;
}

Ints mixed_operands(Machine *m, const Instruction *in, Ints pattern, int *next, int64_t *values)
{
    if (pattern.count > MAX_RANK)
        trap(m, "%s has more than %d dims; split it", in->op->name, MAX_RANK);
    for (int i = 0; i < pattern.count; i++)
        values[i] = pattern.at[i] == DYNAMIC ? index_operand(m, in, (*next)++) : pattern.at[i];
    return (Ints){values, pattern.count, 0};
}

Ints mixed_attribute(Machine *m, const Instruction *in, const char *name, int *next,
                     int64_t *values)
{
    return mixed_operands(m, in, attr_ints(op_attr(in->op, name)), next, values);
}

int64_t attr_item(Attr *list, int index)
{
    if (list->kind == ATTR_ELEMENTS)
        return bits_to_int(list->type->element, attr_element(list, index));
    return list->kind == ATTR_ARRAY ? attr_int(list->items[index]) : list->ints[index];
}

Op *referenced_op(Machine *m, Instruction *in, const char *name)
{
    if (!in->cache)
        in->cache = lookup_symbol(&m->symbols, in->op, op_attr(in->op, name));
    return in->cache;
}

Array *readable(Machine *m, Array *array)
{
    Storage storage = array->buffer->storage;
    if (!array->buffer->bytes)
        trap(m, "%s uses %s", m->current->name,
             storage == STORAGE_HEAP    ? "a buffer that was freed; deallocate it later"
             : storage == STORAGE_STACK ? "a buffer whose scope has ended; use memref.alloc"
                                        : "a global that is defined elsewhere; give it a value");
    return array;
}

Array *writable(Machine *m, Array *array)
{
    if (array->buffer->storage == STORAGE_CONSTANT)
        trap(m, "%s writes to a constant global; drop `constant` or write to a copy",
             m->current->name);
    return readable(m, array);
}

static Array *held(Machine *m, Array *array, Type *element, Ints sizes)
{
    for (int i = 0; !array && i < sizes.count; i++)
        if (sizes.at[i] < 0)
            trap(m, "size %" PRId64 " of dim %d is negative", sizes.at[i], i);
    if (!array)
        trap(m,
             "cannot hold %s elements of %s; the interpreter takes strided buffers of up to "
             "%d GiB",
             shape_text(sizes), type_text(element), (int)(MAX_BUFFER_BYTES >> 30));
    return array;
}

Array *destination(Machine *m, const Instruction *in, int operand_index, int index)
{
    if (is_memref(operand(in->op, operand_index)->type))
        return writable(m, array_operand(m, in, operand_index));
    Slot *slot = slot_at(m, in->results + index);
    assign(slot, take_operand(m, in, operand_index));
    Array *array = slot->array;
    if (array->references > 1 || array->buffer->references > 1) {
        Array *copy = held(m, array_duplicate(array), array->element, array_sizes(array));
        assign(slot, (Slot){.array = copy});
    }
    return slot->array;
}

Array *new_temporary(Machine *m, Type *element, Ints sizes)
{
    Array *array = held(m, array_create(element, sizes), element, sizes);
    push(m, (Slot){.array = array});
    return array;
}

void check_shape(Machine *m, Type *type, Ints sizes)
{
    if (!shape_is_instance(sizes, type))
        trap(m, "%s gives the shape %s, which is not that of %s", m->current->name,
             shape_text(sizes), type_text(type));
}

void check_same_sizes(Machine *m, const Array *a, const Array *b)
{
    if (!ints_equal(array_sizes(a), array_sizes(b)))
        trap(m, "%s needs equal shapes, but has %s and %s", m->current->name,
             shape_text(array_sizes(a)), shape_text(array_sizes(b)));
}

Array *new_array(Machine *m, Slot *slot, Type *type, Ints sizes)
{
    check_shape(m, type, sizes);
    Array *array = held(m, array_create_as(type, sizes), type->element, sizes);
    assign(slot, (Slot){.array = array});
    if (is_vector(type))
        spend_steps(m, array_count(array));
    return array;
}

Array *new_result(Machine *m, const Instruction *in, Ints sizes)
{
    return new_array(m, slot_at(m, in->results), result_type(in), sizes);
}

Array *new_static_result(Machine *m, const Instruction *in)
{
    return new_result(m, in, shape_of(result_type(in)));
}

Array *new_sized_result(Machine *m, const Instruction *in, int first)
{
    int64_t sizes[MAX_RANK];
    return new_result(m, in, mixed_operands(m, in, shape_of(result_type(in)), &first, sizes));
}

void set_copy_result(Machine *m, const Instruction *in, const Array *source)
{
    array_copy(new_result(m, in, array_sizes(source)), source);
}

void set_view_result(Machine *m, const Instruction *in, const Array *view)
{
    Type *type = result_type(in);
    check_shape(m, type, array_sizes(view));
    if (!array_fits_buffer(view))
        trap(m,
             "%s of shape %s at offset %" PRId64 " is out of bounds of its %" PRId64 "-byte buffer",
             in->op->name, shape_text(array_sizes(view)), view->offset, view->buffer->size);
    Array *array = array_share(view);
    assign(slot_at(m, in->results), (Slot){.array = array});
    if (!is_memref(type)) {
        set_dense_shape(array, array_sizes(view));
    } else if (type->layout && type->layout->kind == ATTR_STRIDED) {
        /* Any stride serves a unit dim, but programs can print it. */
        for (int i = 0; i < type->rank; i++)
            if (array->sizes[i] == 1 && type->layout->ints[i] != DYNAMIC)
                array->strides[i] = type->layout->ints[i];
    } else if (!type->layout && type->rank != UNRANKED && array_is_dense(view)) {
        set_dense_shape(array, array_sizes(view));
    }
}

static Bits unspecified_bits(const Machine *m, Type *scalar)
{
    switch (m->options.fill) {
    case FILL_ZERO:
        return 0;
    case FILL_ONES:
        return bits_from_int(scalar, -1);
    case FILL_GREATEST:
        return combiner_identity(is_float(scalar) ? ARITH_MINIMUMF : ARITH_MINSI, scalar);
    case FILL_LEAST:
        return combiner_identity(is_float(scalar) ? ARITH_MAXIMUMF : ARITH_MAXSI, scalar);
    default:
        return is_float(scalar) ? bits_from_double(scalar, NAN)
                                : bits_from_int(scalar, 0x5A5A5A5A5A5A5A5B);
    }
}

void fill_unspecified(Machine *m, const Array *array)
{
    array_fill(array, unspecified_bits(m, element_of(array->element)));
}

void set_constant(Machine *m, Slot *slot, Type *type, Attr *value)
{
    if (value && value->kind != ATTR_SCALAR && (value->kind != ATTR_ELEMENTS || !value->data))
        trap(m, "the file does not hold the value of this constant; export it with its data");
    if (is_scalar(type)) {
        slot->bits = value ? value->bits : unspecified_bits(m, type);
        return;
    }
    if (!is_shaped(type) || !has_static_shape(type))
        trap(m, "cannot make a value of type %s; give it a static shape", type_text(type));
    Array view = array_of_scalars(new_array(m, slot, type, shape_of(type)));
    if (!value) {
        fill_unspecified(m, &view);
        return;
    }
    int64_t index = 0;
    FOR_POSITIONS (position, array_sizes(&view))
        array_set(&view, array_distance(&view, position), attr_element(value, index++));
}

int64_t checked_distance(Machine *m, const Array *array, const int64_t *position)
{
    for (int i = 0; i < array->rank; i++)
        if (position[i] < 0 || position[i] >= array->sizes[i])
            trap(m, "%s is out of bounds: index [%s] of shape %s", m->current->name,
                 ints_text((Ints){(int64_t *)position, array->rank, 0}),
                 shape_text(array_sizes(array)));
    return array_distance(array, position);
}

void load_element(Machine *m, const Array *array, int64_t distance, Slot *into)
{
    if (!is_vector(array->element)) {
        into->bits = array_get(array, distance);
        return;
    }
    Array *vector = new_array(m, into, array->element, shape_of(array->element));
    memcpy(array_at(vector, 0), array_at(array, distance), (size_t)array->element_bytes);
}

void store_element(const Array *array, int64_t distance, Slot value)
{
    if (value.array)
        memcpy(array_at(array, distance), array_at(value.array, 0), (size_t)array->element_bytes);
    else
        array_set(array, distance, value.bits);
}

Array *operand_as_array(Machine *m, const Instruction *in, int index)
{
    Slot value = *operand_slot(m, in, index);
    if (value.array)
        return value.array;
    Array *array = new_temporary(m, operand(in->op, index)->type, (Ints){0});
    array_set(array, 0, value.bits);
    return array;
}
