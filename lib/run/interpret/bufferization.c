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

const Rule bufferization_rules[] = {
    {BUFFERIZATION_ALLOC_TENSOR, run_alloc_tensor},
    {BUFFERIZATION_TO_TENSOR, run_snapshot},
    {BUFFERIZATION_TO_BUFFER, run_snapshot},
    {BUFFERIZATION_CLONE, run_snapshot},
    {BUFFERIZATION_MATERIALIZE_IN_DESTINATION, run_copy},
    {BUFFERIZATION_DEALLOC_TENSOR, run_nothing},
    {0},
};
