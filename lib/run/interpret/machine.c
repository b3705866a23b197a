/* Runs blocks and calls, moves values between them, and unwinds after a failure. */
#include "run/interpret/machine.h"

#include <stdlib.h>

#include "ir/builder.h"
#include "run/functions.h"
#include "transform/expand/expand.h"

/* Half of the usual 8 MiB, which leaves room for the deepest nest of regions. */
enum { MAX_STACK_BYTES = 4 << 20 };

_Noreturn void trap(Machine *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail(m->error, m->current->location, format, arguments);
    va_end(arguments);
    longjmp(m->escape, RUN_FAILED);
}

void expect_steps(Machine *m, int64_t steps)
{
    if (steps > m->steps_left)
        longjmp(m->escape, RUN_TOO_LONG);
}

void spend_steps(Machine *m, int64_t steps)
{
    if (!m->options.step_limit)
        return;
    expect_steps(m, steps);
    m->steps_left -= steps;
}

static void run_unsupported(Machine *m, Instruction *in)
{
    trap(m, "%s cannot be run here; lower it to other ops first", in->op->name);
}

Execute *execute_for(const Op *op)
{
    static const Rule *const dialects[] = {affine_rules,
                                           bufferization_rules,
                                           cf_rules,
                                           func_rules,
                                           linalg_rules,
                                           memref_rules,
                                           ml_program_rules,
                                           scalar_rules,
                                           scf_rules,
                                           tensor_rules,
                                           vector_rules,
                                           vector_memory_rules,
                                           vector_reduce_rules,
                                           gpu_rules};
    static Execute *by_kind[OP_KIND_COUNT];
    if (!by_kind[FUNC_CALL])
        for (int i = 0; i < COUNT_OF(dialects); i++)
            for (const Rule *rule = dialects[i]; rule->execute; rule++)
                by_kind[rule->kind] = rule->execute;
    if (by_kind[op->kind])
        return by_kind[op->kind];
    if (!op->info->evaluate)
        return run_unsupported;
    return is_shaped(result(op, 0)->type) ? run_elementwise : run_scalar;
}

void push(Machine *m, Slot slot)
{
    if (m->stack_count == m->stack_capacity)
        m->stack = vec_grow(m->stack, m->stack_count, &m->stack_capacity, sizeof *m->stack);
    m->stack[m->stack_count++] = slot;
}

void push_operands(Machine *m, const Instruction *in, int first, int count)
{
    for (int i = first; i < first + count; i++)
        push(m, take_operand(m, in, i));
}

static void pop_into(Machine *m, int first, int count)
{
    for (int i = count - 1; i >= 0; i--)
        assign(slot_at(m, first + i), m->stack[--m->stack_count]);
}

void pop_arguments(Machine *m, const Sequence *block, int first)
{
    pop_into(m, block->arguments + first, block->num_arguments - first);
}

void pop_results(Machine *m, const Instruction *in)
{
    pop_into(m, in->results, in->op->num_results);
}

static void cut_stack(Machine *m, int count)
{
    while (m->stack_count > count)
        array_release(m->stack[--m->stack_count].array);
}

Slot *new_kept_slot(Machine *m)
{
    PUSH(m->kept, NEW(Slot));
    return LAST(m->kept);
}

static inline void empty_dying(Machine *m, const Instruction *in)
{
    for (int i = 0; i < in->dying.count; i++)
        assign(slot_at(m, in->dying.at[i]), (Slot){0});
}

void finish_terminator(Machine *m, const Instruction *terminator)
{
    empty_dying(m, terminator);
}

void run_instructions(Machine *m, Instruction *first, const Instruction *end)
{
    int stack_count = m->stack_count;
    for (Instruction *in = first; in < end; in++) {
        if (in->op->location)
            m->current = in->op;
        in->execute(m, in);
        cut_stack(m, stack_count);
        empty_dying(m, in);
    }
}

Instruction *run_region(Machine *m, Sequence *entry)
{
    const Op *owner = m->current;
    for (Sequence *block = entry;;) {
        spend_steps(m, block->count);
        Instruction *last = &block->instructions[block->count - 1];
        run_instructions(m, block->instructions, last);
        m->current = owner;
        if (!last->op->num_successors)
            return last;
        block = follow_branch(m, last);
    }
}

void run_and_push(Machine *m, Sequence *entry)
{
    const Instruction *terminator = run_region(m, entry);
    push_operands(m, terminator, 0, terminator->op->num_operands);
    empty_dying(m, terminator);
}

void leave_scope(Machine *m, int count)
{
    for (int i = m->stack_count - count; i < m->stack_count; i++) {
        Buffer *buffer = m->stack[i].array ? m->stack[i].array->buffer : NULL;
        if (buffer && buffer->storage == STORAGE_STACK && buffer->scope == m->scope)
            buffer_deallocate(buffer);
    }
    m->scope--;
}

static void push_frame(Machine *m, int count)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    Frame *frame = m->stack_base - here < MAX_STACK_BYTES
                       ? calloc(1, sizeof *frame + (size_t)count * sizeof(Slot))
                       : NULL;
    if (!frame)
        trap(m, "calls nest too deeply; check that the recursion ends, or run with --native");
    frame->caller = m->frame;
    frame->count = count;
    m->frame = frame;
}

static void pop_frame(Machine *m)
{
    Frame *frame = m->frame;
    for (int i = 0; i < frame->count; i++)
        array_release(frame->slots[i].array);
    m->frame = frame->caller;
    free(frame);
}

static bool takes_vector(const Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (is_vector(operand(op, i)->type))
            return true;
    return false;
}

/* Sizes that agree as written need not agree once only some of them are scaled. */
static void verify_scaled_ops(Machine *m, const Op *function)
{
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        bool names_unscaled_symbol = op->kind == FUNC_CALL || op->kind == ML_PROGRAM_GLOBAL_STORE;
        if (takes_vector(op) && !names_unscaled_symbol && op->info->verify &&
            !op->info->verify(op, m->error))
            longjmp(m->escape, RUN_FAILED);
    }
}

/* The copy knows its module, to find symbols there, but the module does not hold it. */
static Op *with_fixed_vectors(Machine *m, Op *function)
{
    if (!has_scalable_vectors(function))
        return function;
    Op *copy = build_clone(builder_at_end(block_create(), function->location), function, NULL);
    copy->block->region = function->block->region;
    fix_vscale(copy, m->options.vscale);
    verify_scaled_ops(m, copy);
    return copy;
}

void call_function(Machine *m, Op *function)
{
    Routine *routine = map_get(&m->routines, function);
    if (!routine) {
        routine = prepare_routine(with_fixed_vectors(m, function));
        map_put(&m->routines, function, routine);
    }
    push_frame(m, routine->num_slots);
    pop_arguments(m, routine->entry, 0);
    m->scope++;
    int stack_count = m->stack_count;
    run_and_push(m, routine->entry);
    leave_scope(m, m->stack_count - stack_count);
    pop_frame(m);
}

/* Memrefs are copied, and stay on the stack below the arguments for the caller to look at. */
static void push_arguments(Machine *m, Values parameters, Arrays arguments)
{
    for (int i = 0; i < arguments.count; i++) {
        bool is_written = is_memref(parameters.at[i]->type);
        push(m, (Slot){.array = is_written ? array_duplicate(arguments.at[i]) : NULL});
        if (is_written && !m->stack[i].array)
            trap(m, "out of memory for argument %d", i);
    }
    for (int i = 0; i < arguments.count; i++) {
        Array *argument = m->stack[i].array ? m->stack[i].array : arguments.at[i];
        if (is_shaped(parameters.at[i]->type))
            push(m, (Slot){.array = array_retain(argument)});
        else
            push(m, (Slot){.bits = array_get(argument, 0)});
    }
}

static void collect_outcome(Machine *m, Op *function, Outcome *outcome)
{
    Type *type = function_signature(function);
    for (int i = 0; i < type->num_inputs; i++) {
        Array *memref = m->stack[i].array;
        PUSH(outcome->arguments, memref && memref->buffer->bytes ? array_retain(memref) : NULL);
    }
    for (int i = 0; i < type->num_results; i++) {
        Slot value = m->stack[type->num_inputs + i];
        if (!value.array) {
            value.array = new_temporary(m, function_results(type).at[i], (Ints){0});
            array_set(value.array, 0, value.bits);
        }
        if (!value.array->buffer->bytes)
            trap(m,
                 "result %d is a memref that no longer exists; allocate it with memref.alloc, "
                 "and leave freeing it to the caller",
                 i);
        PUSH(outcome->results, array_retain(value.array));
    }
}

static RunStatus run_guarded(Machine *m, Op *function, Arrays arguments, Outcome *outcome)
{
    switch (setjmp(m->escape)) {
    case RUN_FAILED:
        return RUN_FAILED;
    case RUN_TOO_LONG:
        return RUN_TOO_LONG;
    default:
        push_arguments(m, op_body(function)->arguments, arguments);
        call_function(m, function);
        collect_outcome(m, function, outcome);
        return RUN_FINISHED;
    }
}

RunStatus interpret(Op *function, Arrays arguments, InterpretOptions options, Outcome *outcome,
                    Diagnostic *error)
{
    Machine m = {.current = function,
                 .options = options,
                 .steps_left = options.step_limit ? options.step_limit : INT64_MAX,
                 .stack_base = (uintptr_t)__builtin_frame_address(0),
                 .error = error};
    *outcome = (Outcome){0};
    RunStatus status = run_guarded(&m, function, arguments, outcome);
    outcome->printed = m.printed;
    if (status != RUN_FINISHED)
        outcome_free(outcome);
    cut_stack(&m, 0);
    while (m.frame)
        pop_frame(&m);
    for (int i = 0; i < m.kept.count; i++)
        array_release(m.kept.at[i]->array);
    return status;
}
