#include "cli/transform.h"

#include <stdio.h>
#include <string.h>

#include "cli/program.h"
#include "ir/syntax.h"
#include "schedule/script/script.h"

typedef struct {
    const char *script, *entry;
} TransformOptions;

static const Option options[] = {
    OPTION(TransformOptions, script, STRING, "take the script from FILE, not from the input",
           .value_name = "FILE"),
    OPTION(TransformOptions, entry, STRING, "the named sequence to run",
           .fallback = "__transform_main", .value_name = "NAME"),
    {0},
};

static void print_to_stderr(const char *text)
{
    fputs(text, stderr);
}

static void list_ops(Text *out)
{
    Strings names = script_op_names();
    text_add(out, "\nOps of a script, which ir-mlir(7) describes:\n");
    for (int i = 0; i < names.count; i++)
        text_printf(out, "  %s\n", names.at[i]);
}

static bool run(Job *job, void *given, Diagnostic *error)
{
    const TransformOptions *chosen = given;
    if (chosen->script && !strcmp(chosen->script, "-") && !job->input_path)
        return fail(error, NULL, "only one input can be standard input");
    const Source *source = chosen->script ? source_read(chosen->script, error) : job->source;
    Script script = {0};
    if (!source || !read_script(&script, source, error))
        return false;
    remove_script(job->module);
    ScriptOptions how = {chosen->entry + (*chosen->entry == '@'), print_to_stderr};
    if (!run_script(&script, how, job->module, error))
        return locate_error(error, source->text);
    print_module(&job->output, job->module);
    return true;
}

int transform_main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-transform",
        .summary = "apply an MLIR transform script and print the payload",
        .options = options,
        .options_size = sizeof(TransformOptions),
        .help = list_ops,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
