/* ir-check: passes FILE on if it gives the same results as a reference. */
#include "cli/run_main.h"
#include "run/check.h"
#include "transform/common/size_checks.h"

static const Option check_options[] = {
    OPTION(CheckOptions, entry, STRING, "check only this function, and not every public one",
           .value_name = "NAME"),
    OPTION(CheckOptions, native, FLAG, "compile FILE with $CC and $CFLAGS"),
    OPTION(CheckOptions, interpret, FLAG, "interpret large kernels too, however long it takes"),
    {0},
};

static bool check(Job *job, void *options, Diagnostic *error)
{
    const Source *source;
    Op *reference = load_module(job->operand, &source, error);
    Diagnostics warnings = {0};
    FpMode fp;
    if (!reference || !module_fp(job->module, &fp, error))
        return false;
    InputOptions inputs = *given_inputs();
    inputs.size_limit = smallest_size_limit(job->module);
    if (inputs.size_limit)
        note(NULL, "FILE was scheduled for sizes up to %lld, so default sizes stay within that",
             (long long)inputs.size_limit);
    Checker *checker = start_checker(reference, options, &inputs, &warnings, error);
    bool agrees = checker && check_candidate(checker, job->module, fp, error);
    finish_checker(checker);
    if (!agrees)
        return false;
    for (int i = 0; i < warnings.count; i++)
        report_warning(&warnings.at[i]);
    size_t mark = job->source->mark_length;
    text_bytes(&job->output, job->source->text - mark, job->source->length + mark);
    return true;
}

int check_main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-check",
        .summary = "pass FILE on if it gives the same results as REFERENCE",
        .operand = "REFERENCE",
        .options = check_options,
        .options_size = sizeof(CheckOptions),
        .run = check,
    };
    return main_with_inputs(program, argc, argv);
}
