/* The func dialect. */
#include "run/interpret/machine.h"

static void run_call(Machine *m, Instruction *in)
{
    Op *callee = referenced_op(m, in, "callee");
    if (!op_body(callee)) {
        call_external(m, in, op_attr(callee, "sym_name")->text);
        return;
    }
    push_operands(m, in, 0, in->op->num_operands);
    call_function(m, callee);
    pop_results(m, in);
}

const Rule func_rules[] = {{FUNC_CALL, run_call}, {0}};
