/* The cf dialect. */
#include "run/interpret/machine.h"

/* The default is the first successor. */
static int switch_successor(const Machine *m, const Instruction *in)
{
    Attr *cases = op_attr(in->op, "case_values");
    for (int i = 1; i < in->op->num_successors; i++)
        if (attr_element(cases, i - 1) == bits_operand(m, in, 0))
            return i;
    return 0;
}

Sequence *follow_branch(Machine *m, const Instruction *terminator)
{
    int kind = terminator->op->kind;
    int taken = kind == CF_BR        ? 0
                : kind == CF_COND_BR ? !bits_operand(m, terminator, 0)
                                     : switch_successor(m, terminator);
    int first = kind != CF_BR;
    for (int i = 0; i < taken; i++)
        first += terminator->successors[i]->num_arguments;
    Sequence *target = terminator->successors[taken];
    push_operands(m, terminator, first, target->num_arguments);
    finish_terminator(m, terminator);
    pop_arguments(m, target, 0);
    return target;
}

static void run_assert(Machine *m, Instruction *in)
{
    if (!bits_operand(m, in, 0))
        trap(m, "assertion failed: %s", op_attr(in->op, "msg")->text);
}

const Rule cf_rules[] = {{CF_ASSERT, run_assert}, {0}};
