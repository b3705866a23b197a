/* The vector ops that move lanes about, make masks and print. */
#include <string.h>

#include "dialect/vector/build.h"
#include "run/interpret/machine.h"

static void run_broadcast(Machine *m, Instruction *in)
{
    const Array *vector = new_static_result(m, in), *source = array_operand(m, in, 0);
    if (!source) {
        array_fill(vector, bits_operand(m, in, 0));
        return;
    }
    Array stretched = *source;
    set_dense_shape(&stretched, array_sizes(vector));
    for (int i = 0, dim = source->rank - vector->rank; i < vector->rank; i++, dim++)
        stretched.strides[i] = dim < 0 || source->sizes[dim] == 1 ? 0 : source->strides[dim];
    array_copy(vector, &stretched);
}

/* The distance of the part that an extract or insert names, or -1 for MLIR's poison position. */
static int64_t part_distance(Machine *m, const Instruction *in, const Array *vector, int first)
{
    int64_t position[MAX_RANK] = {0};
    if (ints_find(mixed_attribute(m, in, "static_position", &first, position), -1) >= 0)
        return -1;
    return checked_distance(m, vector, position);
}

static void run_extract(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    int64_t distance = part_distance(m, in, source, 1);
    if (distance < 0) {
        set_constant(m, slot_at(m, in->results), result_type(in), NULL);
    } else if (is_vector(result_type(in))) {
        const Array *part = new_static_result(m, in);
        memcpy(array_at(part, 0), array_at(source, distance), (size_t)part->buffer->size);
    } else {
        set_bits_result(m, in, 0, array_get(source, distance));
    }
}

static void run_insert(Machine *m, Instruction *in)
{
    const Array *part = array_operand(m, in, 0), *vector = destination(m, in, 1, 0);
    int64_t distance = part_distance(m, in, vector, 2);
    if (distance < 0)
        fill_unspecified(m, vector);
    else if (part)
        memcpy(array_at(vector, distance), array_at(part, 0), (size_t)part->buffer->size);
    else
        array_set(vector, distance, bits_operand(m, in, 0));
}

/* The part of `whole` with the sizes of `part`, which spans the trailing dims. Strides are 1. */
static Array strided_slice(const Instruction *in, const Array *whole, Ints sizes)
{
    Attr *offsets = op_attr(in->op, "offsets");
    Array slice = *whole;
    for (int i = 0; i < offsets->count; i++)
        slice.offset += attr_item(offsets, i) * whole->strides[i];
    slice.rank = sizes.count;
    for (int i = 0; i < sizes.count; i++) {
        slice.sizes[i] = sizes.at[i];
        slice.strides[i] = whole->strides[whole->rank - sizes.count + i];
    }
    return slice;
}

static void run_extract_strided_slice(Machine *m, Instruction *in)
{
    Array slice = strided_slice(in, array_operand(m, in, 0), shape_of(result_type(in)));
    set_copy_result(m, in, &slice);
}

static void run_insert_strided_slice(Machine *m, Instruction *in)
{
    const Array *part = array_operand(m, in, 0);
    Array slice = strided_slice(in, destination(m, in, 1, 0), array_sizes(part));
    array_copy(&slice, part);
}

static void run_to_elements(Machine *m, Instruction *in)
{
    for (int i = 0; i < in->op->num_results; i++)
        set_bits_result(m, in, i, array_get(array_operand(m, in, 0), i));
}

static void run_shape_cast(Machine *m, Instruction *in)
{
    Array view = *array_operand(m, in, 0);
    set_dense_shape(&view, shape_of(result_type(in)));
    set_view_result(m, in, &view);
}

/* Lanes are packed without gaps, the first in the lowest bits. */
static void run_bitcast(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0), *vector = new_static_result(m, in);
    int from = source->element->width, to = vector->element->width;
    for (int64_t lane = 0, count = array_count(vector); lane < count; lane++) {
        Bits bits = 0;
        for (int filled = 0; filled < to;) {
            int64_t bit = lane * to + filled;
            bits |= array_get(source, bit / from) >> bit % from << filled;
            filled += from - (int)(bit % from);
        }
        array_set(vector, lane, bits_from_int(vector->element, (int64_t)bits));
    }
}

static void run_transpose(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    Attr *permutation = op_attr(in->op, "permutation");
    Array view = *source;
    for (int i = 0; i < view.rank; i++) {
        view.sizes[i] = source->sizes[attr_item(permutation, i)];
        view.strides[i] = source->strides[attr_item(permutation, i)];
    }
    set_copy_result(m, in, &view);
}

static void run_shuffle(Machine *m, Instruction *in)
{
    const Array *a = array_operand(m, in, 0), *b = array_operand(m, in, 1);
    const Array *vector = new_static_result(m, in);
    Ints picks = attr_ints(op_attr(in->op, "mask"));
    int64_t row = vector->strides[0], in_a = a->rank ? a->sizes[0] : 1;
    if (ints_find(picks, -1) >= 0)
        fill_unspecified(m, vector);
    for (int i = 0; i < picks.count; i++) {
        int64_t pick = picks.at[i];
        if (pick >= 0)
            memcpy(array_at(vector, i * row),
                   pick < in_a ? array_at(a, pick * row) : array_at(b, (pick - in_a) * row),
                   (size_t)(row * vector->element_bytes));
    }
}

static void run_interleave(Machine *m, Instruction *in)
{
    const Array *vector = new_static_result(m, in);
    for (int64_t lane = 0, count = array_count(vector); lane < count; lane++)
        array_set(vector, lane, array_get(array_operand(m, in, (int)(lane % 2)), lane / 2));
}

static void run_deinterleave(Machine *m, Instruction *in)
{
    Type *type = result_type(in);
    for (int i = 0; i < 2; i++) {
        const Array *half = new_array(m, slot_at(m, in->results + i), type, shape_of(type));
        for (int64_t lane = 0, count = array_count(half); lane < count; lane++)
            array_set(half, lane, array_get(array_operand(m, in, 0), 2 * lane + i));
    }
}

static void run_step(Machine *m, Instruction *in)
{
    const Array *vector = new_static_result(m, in);
    for (int64_t lane = 0; lane < vector->sizes[0]; lane++)
        array_set(vector, lane, bits_from_int(vector->element, lane));
}

static void run_vscale(Machine *m, Instruction *in)
{
    set_bits_result(m, in, 0, (Bits)m->options.vscale);
}

/* A mask of rank 0 has one bound. */
static void run_make_mask(Machine *m, Instruction *in)
{
    const Array *mask = new_static_result(m, in);
    int count = mask->rank ? mask->rank : 1;
    const int64_t *bounds = in->op->kind == VECTOR_CREATE_MASK
                                ? index_operands(m, in, 0, count)
                                : attr_ints(op_attr(in->op, "mask_dim_sizes")).at;
    int64_t lane = 0;
    FOR_POSITIONS (position, array_sizes(mask)) {
        bool is_set = true;
        for (int i = 0; i < count; i++)
            is_set &= position[i] < bounds[i];
        array_set(mask, lane++, is_set);
    }
}

static void run_mask(Machine *m, Instruction *in)
{
    const Array *mask = array_operand(m, in, 0);
    m->mask = mask;
    run_and_push(m, in->regions[0]);
    m->mask = NULL;
    if (in->op->num_operands == 1) {
        pop_results(m, in);
        return;
    }
    const Array *computed = m->stack[m->stack_count - 1].array, *vector = destination(m, in, 1, 0);
    check_same_sizes(m, mask, vector);
    for (int64_t lane = 0, count = array_count(vector); lane < count; lane++)
        if (array_get(mask, lane))
            array_set(vector, lane, array_get(computed, lane));
}

static void run_print(Machine *m, Instruction *in)
{
    Attr *string = op_attr(in->op, "stringLiteral");
    if (string) {
        text_add(&m->printed.text, string->text);
        return;
    }
    if (in->op->num_operands && array_operand(m, in, 0))
        print_vector(&m->printed, array_operand(m, in, 0));
    else if (in->op->num_operands)
        print_scalar(&m->printed, operand(in->op, 0)->type, bits_operand(m, in, 0));
    text_add(&m->printed.text, punctuation_text(op_attr(in->op, "punctuation")));
}

const Rule vector_rules[] = {
    {VECTOR_BROADCAST, run_broadcast},
    {VECTOR_EXTRACT, run_extract},
    {VECTOR_INSERT, run_insert},
    {VECTOR_EXTRACT_STRIDED_SLICE, run_extract_strided_slice},
    {VECTOR_INSERT_STRIDED_SLICE, run_insert_strided_slice},
    {VECTOR_FROM_ELEMENTS, run_from_elements},
    {VECTOR_TO_ELEMENTS, run_to_elements},
    {VECTOR_SHAPE_CAST, run_shape_cast},
    {VECTOR_BITCAST, run_bitcast},
    {VECTOR_TRANSPOSE, run_transpose},
    {VECTOR_SHUFFLE, run_shuffle},
    {VECTOR_INTERLEAVE, run_interleave},
    {VECTOR_DEINTERLEAVE, run_deinterleave},
    {VECTOR_STEP, run_step},
    {VECTOR_VSCALE, run_vscale},
    {VECTOR_CREATE_MASK, run_make_mask},
    {VECTOR_CONSTANT_MASK, run_make_mask},
    {VECTOR_MASK, run_mask},
    {VECTOR_PRINT, run_print},
    {0},
};
