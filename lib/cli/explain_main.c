/* ir-explain: prints an outline of the IR, or its dataflow for Graphviz. */
#include "cli/run_main.h"
#include "run/demands.h"
#include "run/functions.h"
#include "schedule/explain/explain.h"
#include "support/display.h"

typedef struct {
    const char *entry;
    bool dot;
} ExplainOptions;

static const Option explain_options[] = {
    OPTION(ExplainOptions, entry, STRING, "explain only this function", .value_name = "NAME"),
    OPTION(ExplainOptions, dot, FLAG, "draw the dataflow, in Graphviz's language"),
    {0},
};

static bool has_arguments(void)
{
    return given_inputs()->shape.count || given_inputs()->input.count;
}

static bool find_numbers(const Job *job, const Op *function, Numbers *numbers, Diagnostic *error)
{
    Map demands = find_demands(job->module);
    Arrays inputs = {0};
    bool are_made = make_inputs(function, given_inputs(), &demands, &inputs, error);
    if (are_made)
        *numbers = numbers_of_inputs(function, inputs);
    release_arrays(inputs);
    return are_made;
}

static void write_target(Text *out, const Target *target)
{
    text_printf(out, "Target %s: %lld registers of %lld bits, L1 %s, L2 %s, L3 %s\n", target->name,
                (long long)target->registers,
                (long long)(target->vector_bits ? target->vector_bits : 64),
                bytes_text((double)target->l1_bytes), bytes_text((double)target->l2_bytes),
                bytes_text((double)target->l3_bytes));
}

static bool explain(Job *job, void *values, Diagnostic *error)
{
    const ExplainOptions *options = values;
    Ops functions = defined_functions(job->module);
    Numbers numbers = {0};
    Context context;
    if (!resolve_context(job->module, &context, error))
        return false;
    if (options->entry || has_arguments()) {
        Op *entry = find_entry(job->module, options->entry, error);
        if (!entry || (has_arguments() && !find_numbers(job, entry, &numbers, error)))
            return false;
        functions.at[0] = entry;
        functions.count = 1;
    }
    if (options->dot) {
        write_dataflow(&job->output, functions);
        return true;
    }
    write_target(&job->output, context.target);
    for (int i = 0; i < functions.count; i++) {
        text_char(&job->output, '\n');
        write_outline(&job->output, &context, functions.at[i],
                      has_arguments() ? &numbers : &(Numbers){0});
    }
    text_char(&job->output, '\n');
    write_scalar_remains(&job->output, &context, job->module);
    return true;
}

int explain_main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-explain",
        .summary = "outline the loops, with trips, footprints, registers and what stays scalar",
        .options = explain_options,
        .options_size = sizeof(ExplainOptions),
        .run = explain,
    };
    return main_with_inputs(program, argc, argv);
}
