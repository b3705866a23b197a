/* The globals of the ml_program dialect. */
#include "run/interpret/machine.h"

static Slot *global_slot(Machine *m, Instruction *in)
{
    Op *global = referenced_op(m, in, "global");
    Slot *slot = map_get(&m->globals, global);
    if (slot)
        return slot;
    slot = new_kept_slot(m);
    map_put(&m->globals, global, slot);
    if (in->op->kind != ML_PROGRAM_GLOBAL_STORE) {
        Attr *value = op_attr(global, "value");
        set_constant(m, slot, value && value->type ? value->type : result_type(in), value);
        if (!value && slot->array)
            array_fill(slot->array, 0); /* as static storage is */
        else if (!value)
            slot->bits = 0;
    }
    return slot;
}

static void run_global_load(Machine *m, Instruction *in)
{
    Slot *global = global_slot(m, in);
    if (global->array)
        check_shape(m, result_type(in), array_sizes(global->array));
    assign(slot_at(m, in->results), share(*global));
}

static void run_global_store(Machine *m, Instruction *in)
{
    Slot *global = global_slot(m, in);
    assign(global, take_operand(m, in, 0));
}

const Rule ml_program_rules[] = {
    {ML_PROGRAM_GLOBAL_LOAD, run_global_load},
    {ML_PROGRAM_GLOBAL_LOAD_CONST, run_global_load},
    {ML_PROGRAM_GLOBAL_STORE, run_global_store},
    {0},
};
