/* The tensor dialect. */
#include "run/interpret/machine.h"
#include "support/integer.h"

static void run_empty(Machine *m, Instruction *in)
{
    fill_unspecified(m, new_sized_result(m, in, 0));
}

void run_from_elements(Machine *m, Instruction *in)
{
    Array *array = new_static_result(m, in);
    for (int i = 0; i < in->op->num_operands; i++)
        store_element(array, i, *operand_slot(m, in, i));
}

static void run_splat(Machine *m, Instruction *in)
{
    Array *tensor = new_sized_result(m, in, 1);
    for (int64_t i = 0, count = array_count(tensor); i < count; i++)
        store_element(tensor, i, *operand_slot(m, in, 0));
}

static void run_concat(Machine *m, Instruction *in)
{
    int dim = (int)attr_int(op_attr(in->op, "dim"));
    Array window = *array_operand(m, in, 0);
    for (int i = 1; i < in->op->num_operands; i++)
        window.sizes[dim] = wrapping_add(window.sizes[dim], array_operand(m, in, i)->sizes[dim]);
    window = *new_result(m, in, array_sizes(&window));
    for (int i = 0; i < in->op->num_operands; i++) {
        const Array *part = array_operand(m, in, i);
        window.sizes[dim] = part->sizes[dim];
        check_same_sizes(m, &window, part);
        array_copy(&window, part);
        window.offset += part->sizes[dim] * window.strides[dim];
    }
}

static void run_insert(Machine *m, Instruction *in)
{
    const Array *tensor = destination(m, in, 1, 0);
    int64_t distance = checked_distance(m, tensor, index_operands(m, in, 2, tensor->rank));
    store_element(tensor, distance, *operand_slot(m, in, 0));
}

static void run_extract_slice(Machine *m, Instruction *in)
{
    Array slice = slice_view(m, in, 1, array_operand(m, in, 0), result_type(in));
    set_copy_result(m, in, &slice);
}

static void run_insert_slice(Machine *m, Instruction *in)
{
    const Array *whole = in->op->num_results ? destination(m, in, 1, 0) : array_operand(m, in, 1);
    Array slice = slice_view(m, in, 2, whole, operand(in->op, 0)->type);
    check_same_sizes(m, array_operand(m, in, 0), &slice);
    array_copy(&slice, array_operand(m, in, 0));
}

/* Copies a slice of `whole` to or from `parts` for each tuple of coordinates in `indices`. */
static void move_slices(Machine *m, const Array *whole, const Array *parts, const Array *indices,
                        Ints dims, bool is_gather)
{
    Array slice = *whole;
    for (int i = 0; i < dims.count; i++)
        slice.sizes[dims.at[i]] = 1;
    Array part = *parts;
    set_dense_shape(&part, array_sizes(&slice));
    int64_t tuples = array_count(indices) / dims.count, size = array_count(&slice);
    if (indices->sizes[indices->rank - 1] != dims.count ||
        array_count(parts) != wrapping_mul(tuples, size))
        trap(m, "the shapes of the operands of %s do not agree", m->current->name);
    for (int64_t tuple = 0; size && tuple < tuples; tuple++, part.offset += size) {
        int64_t position[MAX_RANK] = {0};
        for (int i = 0; i < dims.count; i++)
            position[dims.at[i]] =
                bits_to_int(indices->element, array_get(indices, tuple * dims.count + i));
        slice.offset = whole->offset + checked_distance(m, whole, position);
        array_copy(is_gather ? &part : &slice, is_gather ? &slice : &part);
    }
}

static void run_gather(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0), *indices = array_operand(m, in, 1);
    Ints dims = attr_ints(op_attr(in->op, "gather_dims"));
    int rank = indices->rank - 1;
    bool keeps_units = result_type(in)->rank == rank + source->rank;
    Array shape = *indices;
    for (int i = 0; i < source->rank; i++) {
        if (ints_find(dims, i) < 0)
            shape.sizes[rank++] = source->sizes[i];
        else if (keeps_units)
            shape.sizes[rank++] = 1;
    }
    move_slices(m, source, new_result(m, in, (Ints){shape.sizes, rank, 0}), indices, dims, true);
}

static void run_scatter(Machine *m, Instruction *in)
{
    move_slices(m, destination(m, in, 1, 0), array_operand(m, in, 0), array_operand(m, in, 2),
                attr_ints(op_attr(in->op, "scatter_dims")), false);
}

static void generate_element(Machine *m, Instruction *in, const Array *tensor,
                             const int64_t *position)
{
    Sequence *body = in->regions[0];
    for (int i = 0; i < tensor->rank; i++)
        slot_at(m, body->arguments + i)->bits = (Bits)position[i];
    const Instruction *yield = run_region(m, body);
    store_element(tensor, array_distance(tensor, position), *operand_slot(m, yield, 0));
}

static void run_generate(Machine *m, Instruction *in)
{
    const Array *tensor = new_sized_result(m, in, 0);
    FOR_POSITIONS (position, array_sizes(tensor))
        generate_element(m, in, tensor, position);
}

/* Only an amount that is written as a number may crop. */
static bool is_negative_operand(const Instruction *in, const char *name, int dim,
                                const int64_t *amounts)
{
    return amounts[dim] < 0 && attr_item(op_attr(in->op, name), dim) == DYNAMIC;
}

static void run_pad(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    int64_t low[MAX_RANK], high[MAX_RANK], sizes[MAX_RANK];
    int next = 1, rank = source->rank;
    mixed_attribute(m, in, "static_low", &next, low);
    mixed_attribute(m, in, "static_high", &next, high);
    for (int i = 0; i < rank; i++) {
        if (is_negative_operand(in, "static_low", i, low) ||
            is_negative_operand(in, "static_high", i, high))
            trap(m, "the padding of dim %d is negative; use tensor.extract_slice to crop", i);
        if (__builtin_add_overflow(low[i], high[i], &sizes[i]) ||
            __builtin_add_overflow(sizes[i], source->sizes[i], &sizes[i]))
            trap(m, "the padded size of dim %d overflows", i);
    }
    const Array *padded = new_result(m, in, (Ints){sizes, rank, 0});
    Array inner = *padded, kept = *source;
    for (int i = 0; i < rank; i++) {
        int64_t cropped = -min_int(low[i], 0);
        inner.sizes[i] = kept.sizes[i] =
            max_int(source->sizes[i] - cropped + min_int(high[i], 0), 0);
        inner.offset += kept.sizes[i] ? max_int(low[i], 0) * inner.strides[i] : 0;
        kept.offset += kept.sizes[i] ? cropped * kept.strides[i] : 0;
    }
    array_copy(&inner, &kept);
    FOR_POSITIONS (position, array_sizes(padded)) {
        bool is_inside = true;
        for (int i = 0; i < rank; i++)
            is_inside &= position[i] >= low[i] && position[i] < low[i] + source->sizes[i];
        if (!is_inside)
            generate_element(m, in, padded, position);
    }
}

const Rule tensor_rules[] = {
    {TENSOR_EMPTY, run_empty},
    {TENSOR_CAST, run_cast},
    {TENSOR_BITCAST, run_cast},
    {TENSOR_RANK, run_rank},
    {TENSOR_DIM, run_dim},
    {TENSOR_FROM_ELEMENTS, run_from_elements},
    {TENSOR_SPLAT, run_splat},
    {TENSOR_CONCAT, run_concat},
    {TENSOR_RESHAPE, run_reshape},
    {TENSOR_COLLAPSE_SHAPE, run_collapse_shape},
    {TENSOR_EXPAND_SHAPE, run_expand_shape},
    {TENSOR_EXTRACT, run_load},
    {TENSOR_INSERT, run_insert},
    {TENSOR_EXTRACT_SLICE, run_extract_slice},
    {TENSOR_INSERT_SLICE, run_insert_slice},
    {TENSOR_PARALLEL_INSERT_SLICE, run_insert_slice},
    {TENSOR_GATHER, run_gather},
    {TENSOR_SCATTER, run_scatter},
    {TENSOR_PAD, run_pad},
    {TENSOR_GENERATE, run_generate},
    {0},
};
