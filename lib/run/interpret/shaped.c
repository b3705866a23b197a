/* The ops that mean the same on tensors and on memrefs: sizes, slices, casts and reshapes. */
#include "ir/syntax.h"
#include "run/interpret/machine.h"
#include "support/integer.h"

void run_nothing(Machine *m, Instruction *in)
{
    (void)m;
    (void)in;
}

void run_dim(Machine *m, Instruction *in)
{
    const Array *array = array_operand(m, in, 0);
    int64_t dim = index_operand(m, in, 1);
    if (dim < 0 || dim >= array->rank)
        trap(m, "%s is out of bounds: dim %" PRId64 " of rank %d", in->op->name, dim, array->rank);
    set_bits_result(m, in, 0, (Bits)array->sizes[dim]);
}

void run_rank(Machine *m, Instruction *in)
{
    set_bits_result(m, in, 0, (Bits)array_operand(m, in, 0)->rank);
}

void run_load(Machine *m, Instruction *in)
{
    const Array *array = readable(m, array_operand(m, in, 0));
    int64_t distance = checked_distance(m, array, index_operands(m, in, 1, array->rank));
    load_element(m, array, distance, slot_at(m, in->results));
}

static void check_slice(Machine *m, const Array *whole, int dim, int64_t offset, int64_t size,
                        int64_t stride)
{
    int64_t extent = whole->sizes[dim], last;
    if (size == 0 || (size > 0 && offset >= 0 && offset < extent &&
                      !__builtin_mul_overflow(size - 1, stride, &last) && last >= -offset &&
                      last < extent - offset))
        return;
    trap(m,
         "%s is out of bounds: offset %" PRId64 ", size %" PRId64 " and stride %" PRId64
         " in dim %d of shape %s",
         m->current->name, offset, size, stride, dim, shape_text(array_sizes(whole)));
}

Array slice_view(Machine *m, const Instruction *in, int first, const Array *whole, Type *part)
{
    int64_t offsets[MAX_RANK], sizes[MAX_RANK], strides[MAX_RANK];
    Ints static_sizes = attr_ints(op_attr(in->op, "static_sizes"));
    mixed_attribute(m, in, "static_offsets", &first, offsets);
    bool is_empty = ints_find(mixed_operands(m, in, static_sizes, &first, sizes), 0) >= 0;
    mixed_attribute(m, in, "static_strides", &first, strides);

    Array view = *whole;
    view.rank = 0;
    for (int i = 0; i < whole->rank; i++) {
        if (!is_empty || sizes[i] < 0)
            check_slice(m, whole, i, offsets[i], sizes[i], strides[i]);
        view.offset = wrapping_add(view.offset, wrapping_mul(offsets[i], whole->strides[i]));
        bool is_dropped = static_sizes.at[i] == 1 && view.rank + whole->rank - i > part->rank &&
                          (view.rank == part->rank || part->shape[view.rank] != 1);
        if (!is_dropped) {
            view.sizes[view.rank] = sizes[i];
            view.strides[view.rank++] = wrapping_mul(strides[i], whole->strides[i]);
        }
    }
    return view;
}

static bool has_layout(const Array *array, Attr *layout)
{
    if (!array_count(array))
        return true;
    if (!layout)
        return array_is_dense(array) && !array->offset;
    if (layout->kind != ATTR_STRIDED)
        return true;
    for (int i = 0; i < array->rank; i++)
        if (array->sizes[i] != 1 && layout->ints[i] != DYNAMIC &&
            layout->ints[i] != array->strides[i])
            return false;
    return (int64_t)layout->bits == DYNAMIC || (int64_t)layout->bits == array->offset;
}

void run_cast(Machine *m, Instruction *in)
{
    Type *type = result_type(in);
    Array view = *array_operand(m, in, 0);
    view.element = type->element;
    check_shape(m, type, array_sizes(&view));
    if (is_memref(type) && type->rank != UNRANKED && !has_layout(&view, type->layout))
        trap(m, "strides [%s] and offset %" PRId64 " are not those of %s",
             ints_text((Ints){view.strides, view.rank, 0}), view.offset, type_text(type));
    set_view_result(m, in, &view);
}

void run_collapse_shape(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    Attr *groups = op_attr(in->op, "reassociation");
    Array view = *source;
    view.rank = groups->count;
    for (int group = view.rank - 1, dim = source->rank - 1; group >= 0; group--) {
        int64_t size = 1, stride = source->strides[dim];
        for (int i = 0; i < groups->items[group]->count; i++, dim--) {
            if (size == 1 && source->sizes[dim] != 1)
                stride = source->strides[dim];
            if (source->sizes[dim] > 1 && source->strides[dim] != wrapping_mul(size, stride) &&
                array_count(source))
                trap(m, "dims %d and %d are not contiguous; copy the memref first", dim, dim + 1);
            size *= source->sizes[dim];
        }
        view.sizes[group] = size;
        view.strides[group] = stride;
    }
    set_view_result(m, in, &view);
}

static void check_same_count(Machine *m, const Array *source, Ints sizes, bool is_same)
{
    for (int i = 0; i < sizes.count; i++)
        is_same &= sizes.at[i] >= 0;
    if (!is_same || ints_product(sizes) != array_count(source))
        trap(m, "%s cannot turn the shape %s into %s", m->current->name,
             shape_text(array_sizes(source)), shape_text(sizes));
}

void run_expand_shape(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    Attr *groups = op_attr(in->op, "reassociation");
    int64_t storage[MAX_RANK];
    Ints sizes = mixed_attribute(m, in, "static_output_shape", &(int){1}, storage);
    Array view = *source;
    set_dense_shape(&view, sizes);
    bool is_same = true;
    for (int group = groups->count - 1, dim = view.rank - 1; group >= 0; group--) {
        int64_t size = 1;
        for (int i = 0; i < groups->items[group]->count; i++, dim--) {
            view.strides[dim] = wrapping_mul(size, source->strides[group]);
            size = wrapping_mul(size, sizes.at[dim]);
        }
        is_same &= size == source->sizes[group];
    }
    check_same_count(m, source, sizes, is_same);
    set_view_result(m, in, &view);
}

void run_reshape(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0), *shape = readable(m, array_operand(m, in, 1));
    if (shape->sizes[0] > MAX_RANK)
        trap(m, "the rank %" PRId64 " is over the limit of %d", shape->sizes[0], MAX_RANK);
    int64_t storage[MAX_RANK];
    Ints sizes = {storage, (int)shape->sizes[0], 0};
    for (int i = 0; i < sizes.count; i++)
        sizes.at[i] = bits_to_int(shape->element, array_get(shape, i * shape->strides[0]));
    check_same_count(m, source, sizes, true);
    Array view = *source;
    set_dense_shape(&view, sizes);
    set_view_result(m, in, &view);
}
