#include "cli/filter.h"

#include "cli/program.h"
#include "ir/syntax.h"
#include "schedule/driver.h"

static StepCall call;

static bool check(void *options, Diagnostic *error)
{
    call.options = options;
    return check_step(&call, error);
}

static bool run(Job *job, void *options, Diagnostic *error)
{
    (void)options;
    if (!call.row->apply)
        return list_step(&call, job->module, &job->output, error) ||
               locate_error(error, job->source->text);
    if (!run_step(&call, job->module, error))
        return locate_error(error, job->source->text);
    print_module(&job->output, job->module);
    return true;
}

int filter_main(const Step *step, int argc, char **argv)
{
    OptionGroup matching = option_group("Choosing ops", match_options, sizeof(Match));
    call = (StepCall){.step = step, .match = matching.values};
    const Program program = {
        .name = formatted("ir-%s", step->name),
        .summary = step->summary,
        .options = step_options(step),
        .options_size = step_options_size(step),
        .groups = {&matching, 1, 0},
        .check = check,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
