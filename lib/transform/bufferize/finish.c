/* Carries out what the walk decided for the ops that had tensors. */
#include "transform/bufferize/bufferizer.h"

static const OpKind memref_kinds[OP_KIND_COUNT] = {
    [TENSOR_DIM] = MEMREF_DIM,
    [TENSOR_RANK] = MEMREF_RANK,
    [TENSOR_EXTRACT] = MEMREF_LOAD,
    [TENSOR_INSERT] = MEMREF_STORE,
};

static void convert_operands(const Bufferizer *self, Op *op)
{
    Values operands = {0};
    for (int i = 0; i < op->num_operands && !map_get(&self->dropped, op); i++) {
        Value *value = operand(op, i);
        value = is_tensor(value->type) ? map_get(&self->operands, &op->operands[i]) : value;
        if (value)
            PUSH(operands, value);
    }
    if (op->kind == SCF_FORALL)
        set_attr(op, "operandSegmentSizes",
                 dense_array_attr(
                     32, INTS(segment_size(op, 0), segment_size(op, 1), segment_size(op, 2), 0)));
    set_operands(op, operands);
}

static void convert_arguments(const Bufferizer *self, Block *block)
{
    for (int i = block->arguments.count - 1; i >= 0; i--) {
        Value *argument = block->arguments.at[i];
        if (!is_tensor(argument->type))
            continue;
        Value *stand_in = map_get(&self->stand_ins, argument);
        if (stand_in) {
            argument->type = stand_in->type;
            replace_uses(stand_in, argument);
        } else {
            block_erase_argument(block, i);
        }
    }
}

static void rebuild(Op *op, OpKind kind, Values kept)
{
    Op *rebuilt = build(builder_before(op), kind, op_operands(op), types_of(kept), op->attrs);
    if (rebuilt->info == op->info)
        rebuilt->name = op->name;
    op_set_region_count(rebuilt, op->num_regions);
    for (int i = 0; i < op->num_regions; i++)
        move_region(&op->regions[i], &rebuilt->regions[i]);
    for (int i = 0; i < kept.count; i++)
        replace_uses(kept.at[i], result(rebuilt, i));
    erase_op(op);
}

static void convert_results(const Bufferizer *self, Op *op)
{
    Values kept = {0};
    for (int i = 0; i < op->num_results; i++) {
        Value *value = result(op, i), *stand_in = map_get(&self->stand_ins, value);
        if (stand_in)
            stand_in->name = value->name;
        if (stand_in || !is_tensor(value->type))
            PUSH(kept, stand_in ? stand_in : value);
    }
    if (op->num_results)
        rebuild(op, memref_kinds[op->kind] ? memref_kinds[op->kind] : (OpKind)op->kind, kept);
}

static void convert_regions(const Bufferizer *self, Op *op)
{
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            convert_arguments(self, block);
}

void finish_function(Bufferizer *self, Op *function, Ops ops)
{
    for (int i = 0; i < ops.count; i++)
        convert_operands(self, ops.at[i]);
    for (int i = 0; i < self->replaced.count; i++)
        replace_uses(self->replaced.at[i], self->replacements.at[i]);
    for (int i = ops.count - 1; i >= 0; i--) {
        if (map_get(&self->dropped, ops.at[i])) {
            erase_op(ops.at[i]);
            continue;
        }
        convert_regions(self, ops.at[i]);
        convert_results(self, ops.at[i]);
    }
    convert_regions(self, function);
}
