/* The scf dialect. Parallel loops run their points in row-major order. */
#include "dialect/gpu/lanes.h"
#include "dialect/scf/build.h"
#include "run/interpret/machine.h"

static void check_step(Machine *m, int64_t step)
{
    if (step <= 0)
        trap(m, "the step of %s is %" PRId64 ", but must be positive", m->current->name, step);
}

static void run_for(Machine *m, Instruction *in)
{
    Type *type = for_lower(in->op)->type;
    bool is_unsigned = op_attr(in->op, "unsignedCmp") != NULL;
    Bits index = bits_operand(m, in, 0), upper = bits_operand(m, in, 1);
    Bits step = bits_operand(m, in, 2);
    Sequence *body = in->regions[0];
    push_operands(m, in, FOR_BOUNDS, in->op->num_results);
    if (is_unsigned ? index < upper : bits_to_int(type, index) < bits_to_int(type, upper)) {
        check_step(m, is_unsigned ? step != 0 : bits_to_int(type, step));
        /* Counting trips keeps an index near the type's limit from wrapping round. */
        Bits trips = (bits_from_int(type, (int64_t)(upper - index)) - 1) / step + 1;
        for (; trips; trips--, index = bits_from_int(type, (int64_t)(index + step))) {
            slot_at(m, body->arguments)->bits = index;
            pop_arguments(m, body, 1);
            run_and_push(m, body);
        }
    }
    pop_results(m, in);
}

static void run_branch(Machine *m, Instruction *in, int region)
{
    if (!in->regions[region])
        return;
    run_and_push(m, in->regions[region]);
    pop_results(m, in);
}

static void run_if(Machine *m, Instruction *in)
{
    run_branch(m, in, !bits_operand(m, in, 0));
}

static void run_execute_region(Machine *m, Instruction *in)
{
    run_branch(m, in, 0);
}

/* The default is the first region. */
static void run_index_switch(Machine *m, Instruction *in)
{
    run_branch(m, in, 1 + ints_find(attr_ints(op_attr(in->op, "cases")), index_operand(m, in, 0)));
}

static void run_while(Machine *m, Instruction *in)
{
    push_operands(m, in, 0, in->op->num_operands);
    for (;;) {
        pop_arguments(m, in->regions[0], 0);
        const Instruction *condition = run_region(m, in->regions[0]);
        push_operands(m, condition, 1, in->op->num_results);
        finish_terminator(m, condition);
        if (!bits_operand(m, condition, 0))
            break;
        pop_arguments(m, in->regions[1], 0);
        run_and_push(m, in->regions[1]);
    }
    pop_results(m, in);
}

void check_loop_count(Machine *m, int count)
{
    if (count > MAX_RANK)
        trap(m, "%s has more than %d loops; nest several", m->current->name, MAX_RANK);
}

static bool enter_point(Machine *m, const Grid *grid, const Sequence *body)
{
    for (int i = 0; i < grid->rank; i++)
        slot_at(m, body->arguments + i)->bits = (Bits)grid->at[i];
    return true;
}

bool first_point(Machine *m, Grid *grid, const Sequence *body)
{
    for (int i = 0; i < grid->rank; i++) {
        if (grid->lower[i] >= grid->upper[i])
            return false;
        check_step(m, grid->step[i]);
        grid->at[i] = grid->lower[i];
    }
    return enter_point(m, grid, body);
}

bool next_point(Machine *m, Grid *grid, const Sequence *body)
{
    for (int i = grid->rank - 1; i >= 0; i--) {
        if (!__builtin_add_overflow(grid->at[i], grid->step[i], &grid->at[i]) &&
            grid->at[i] < grid->upper[i])
            return enter_point(m, grid, body);
        grid->at[i] = grid->lower[i];
    }
    return false;
}

static void reduce_into_results(Machine *m, const Instruction *loop, const Instruction *reduce)
{
    for (int i = 0; i < loop->op->num_results; i++) {
        Slot *total = slot_at(m, loop->results + i);
        push(m, share(*total));
        push_operands(m, reduce, i, 1);
        pop_arguments(m, reduce->regions[i], 0);
        run_and_push(m, reduce->regions[i]);
        assign(total, m->stack[--m->stack_count]);
    }
}

static void run_parallel(Machine *m, Instruction *in)
{
    Sequence *body = in->regions[0];
    Grid grid = {.rank = body->num_arguments};
    check_loop_count(m, grid.rank);
    for (int i = 0; i < grid.rank; i++) {
        grid.lower[i] = index_operand(m, in, i);
        grid.upper[i] = index_operand(m, in, grid.rank + i);
        grid.step[i] = index_operand(m, in, 2 * grid.rank + i);
    }
    push_operands(m, in, 3 * grid.rank, in->op->num_results);
    pop_results(m, in);
    for (bool more = first_point(m, &grid, body); more; more = next_point(m, &grid, body))
        reduce_into_results(m, in, run_region(m, body));
}

void run_insertions(Machine *m, const Instruction *in_parallel)
{
    const Sequence *insertions = in_parallel->regions[0];
    for (int i = 0; insertions && i < insertions->count; i++) {
        m->current = insertions->instructions[i].op;
        insertions->instructions[i].execute(m, &insertions->instructions[i]);
    }
}

/* The shared arguments are the results themselves, which the insertions write in place. */
static void run_forall(Machine *m, Instruction *in)
{
    Sequence *body = in->regions[0];
    Grid grid;
    int next = 0;
    grid.rank = mixed_attribute(m, in, "staticLowerBound", &next, grid.lower).count;
    mixed_attribute(m, in, "staticUpperBound", &next, grid.upper);
    mixed_attribute(m, in, "staticStep", &next, grid.step);
    for (int i = 0; i < in->op->num_results; i++)
        destination(m, in, next + i, i);
    if (lanes_meet_in(op_body(in->op))) {
        run_lanes(m, in, &grid);
        return;
    }
    for (bool more = first_point(m, &grid, body); more; more = next_point(m, &grid, body)) {
        for (int i = 0; i < in->op->num_results; i++)
            push(m, share(*slot_at(m, in->results + i)));
        pop_arguments(m, body, grid.rank);
        const Instruction *in_parallel = run_region(m, body);
        run_insertions(m, in_parallel);
        m->current = in->op;
        finish_terminator(m, in_parallel);
    }
}

const Rule scf_rules[] = {
    {SCF_FOR, run_for},
    {SCF_IF, run_if},
    {SCF_WHILE, run_while},
    {SCF_PARALLEL, run_parallel},
    {SCF_FORALL, run_forall},
    {SCF_EXECUTE_REGION, run_execute_region},
    {SCF_INDEX_SWITCH, run_index_switch},
    {0},
};
