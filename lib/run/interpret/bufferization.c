/* The bufferization dialect. Between a tensor and a memref, data is always copied. */
#include "run/interpret/machine.h"

static void run_snapshot(Machine *m, Instruction *in)
{
    set_copy_result(m, in, readable(m, array_operand(m, in, 0)));
}

static void run_alloc_tensor(Machine *m, Instruction *in)
{
    if (segment_size(in->op, 1))
        set_copy_result(m, in, array_operand(m, in, segment_start(in->op, 1)));
    else
        fill_unspecified(m, new_sized_result(m, in, 0));
}

/* Whether one of the first `count` memrefs is of this buffer, and its condition holds. */
static bool is_owned(const Machine *m, const Instruction *in, int count, const Buffer *buffer)
{
    for (int i = 0; i < count; i++)
        if (array_operand(m, in, i)->buffer == buffer &&
            bits_operand(m, in, segment_size(in->op, 0) + i))
            return true;
    return false;
}

static void run_dealloc(Machine *m, Instruction *in)
{
    int count = segment_size(in->op, 0), retained = 2 * count;
    for (int i = 0; i < in->op->num_results; i++)
        set_bits_result(m, in, i,
                        is_owned(m, in, count, array_operand(m, in, retained + i)->buffer));
    for (int i = 0; i < count; i++) {
        Buffer *buffer = array_operand(m, in, i)->buffer;
        bool frees = bits_operand(m, in, count + i) && !is_owned(m, in, i, buffer);
        for (int j = retained; j < in->op->num_operands; j++)
            frees &= array_operand(m, in, j)->buffer != buffer;
        if (frees)
            free_buffer(m, in, buffer);
    }
}

const Rule bufferization_rules[] = {
    {BUFFERIZATION_ALLOC_TENSOR, run_alloc_tensor},
    {BUFFERIZATION_TO_TENSOR, run_snapshot},
    {BUFFERIZATION_TO_BUFFER, run_snapshot},
    {BUFFERIZATION_CLONE, run_snapshot},
    {BUFFERIZATION_MATERIALIZE_IN_DESTINATION, run_copy},
    {BUFFERIZATION_DEALLOC_TENSOR, run_nothing},
    {BUFFERIZATION_DEALLOC, run_dealloc},
    {0},
};
