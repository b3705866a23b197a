#include "cli/program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/complete.h"
#include "ir/syntax.h"

enum { SUCCESS, BAD_INPUT, BAD_USAGE, KEEP_GOING };

/* These say where things are and how to talk, so an option file cannot hold them. */
typedef struct {
    const char *out, *config, *complete;
    bool verbose, help, version;
} CommandOptions;

static const Option command_options[] = {
    OPTION(CommandOptions, out, STRING, "write to FILE, whole or not at all", .letter = 'o',
           .value_name = "FILE"),
    OPTION(CommandOptions, config, STRING, "read options from a YAML file; flags win",
           .letter = 'c', .value_name = "FILE"),
    OPTION(CommandOptions, verbose, FLAG, "say what was applied or skipped, and why",
           .letter = 'v'),
    OPTION(CommandOptions, help, FLAG, "print this help", .letter = 'h'),
    OPTION(CommandOptions, version, FLAG, "print the version"),
    OPTION(CommandOptions, complete, STRING,
           "for shell completion: list the values of FLAG, or for -- the flags",
           .value_name = "FLAG"),
    {0},
};

typedef struct {
    const Program *program;
    OptionGroups groups; /* the program's own come first, and the command's last */
    const CommandOptions *command;
    const Yaml *flags;
    const Yaml *config; /* the -c file, or NULL */
    Job job;
} Invocation;

static const char *program_name;

static void report(const Diagnostic *diagnostic, const char *severity, bool with_excerpt)
{
    Text text = {0};
    render_diagnostic(&text, diagnostic, severity, program_name, with_excerpt);
    fputs(text.bytes, stderr);
    text_free(&text);
}

static void report_note(const Diagnostic *diagnostic)
{
    report(diagnostic, "note", false);
}

void report_warning(const Diagnostic *diagnostic)
{
    report(diagnostic, "warning", false);
}

static void exit_out_of_memory(void)
{
    fprintf(stderr, "%s: error: out of memory\n", program_name);
    exit(BAD_INPUT);
}

static bool is_stdin(const char *path)
{
    return !path || !strcmp(path, "-");
}

Op *load_module(const char *path, const Source **source, Diagnostic *error)
{
    *source = source_read(path, error);
    if (!*source)
        return NULL;
    if (strspn((*source)->text, " \t\r\n") < (*source)->length)
        return read_module(*source, error);
    fail(error, (*source)->text, "the input is empty; expected MLIR text%s",
         is_stdin(path) ? " (did an earlier command of the pipe fail?)" : "");
    return NULL;
}

static void gather_options(Invocation *call)
{
    const Program *program = call->program;
    PUSH(call->groups, option_group("Options", program->options, program->options_size));
    PUSH_ALL(call->groups, program->groups);
    PUSH(call->groups, option_group("Common options", context_options, sizeof(ContextOptions)));
    call->job.context_options = LAST(call->groups).values;
    PUSH(call->groups, option_group(NULL, command_options, sizeof(CommandOptions)));
    call->command = LAST(call->groups).values;
}

static bool take_operands(Invocation *call, Strings operands, Diagnostic *error)
{
    int required =
        call->program->operand && (!call->program->is_operand_optional || operands.count > 1);
    if (operands.count < required)
        return fail(error, NULL, "%s is missing", call->program->operand);
    if (operands.count > required + 1)
        return fail(error, NULL, "unexpected argument '%s': give one FILE",
                    operands.at[required + 1]);
    call->job.operand = required ? operands.at[0] : NULL;
    if (operands.count > required && !is_stdin(LAST(operands)))
        call->job.input_path = LAST(operands);
    int stdin_readers = !call->job.input_path + (required && is_stdin(call->job.operand)) +
                        (call->command->config && is_stdin(call->command->config));
    return stdin_readers <= 1 || fail(error, NULL, "only one input can be standard input");
}

static int describe_program(const Invocation *call, Diagnostic *error)
{
    const Program *program = call->program;
    Text text = {0};
    if (call->command->help) {
        text_printf(&text, "usage: %s [OPTIONS] %s[FILE]\n\n%s: %s\n", program->name,
                    program->operand ? formatted(program->is_operand_optional ? "[%s] " : "%s ",
                                                 program->operand)
                                     : "",
                    program->name, program->summary);
        options_help(&text, call->groups);
        if (program->help)
            program->help(&text);
        text_printf(&text, "\nFILE is standard input by default. See %s(1) and ir-filters(7).\n",
                    program->name);
    } else if (call->command->complete) {
        list_completions(&text, call->groups, call->command->complete);
    } else {
        text_printf(&text, "%s %s\n", program->name, IR_VERSION);
    }
    bool is_written = write_outputs(LIST(Outputs, Output, {.text = &text}), error);
    text_free(&text);
    return is_written ? SUCCESS : BAD_INPUT;
}

static bool read_config(Invocation *call, Diagnostic *error)
{
    const Source *source = source_read(call->command->config, error);
    Yaml *root = source ? yaml_read(source, error) : NULL;
    if (!root)
        return false;
    call->config = root;
    if (call->program->list_option && root->kind != YAML_MAP) {
        Yaml *list = root;
        list->key = call->program->list_option;
        root = NEW(Yaml);
        root->kind = YAML_MAP;
        PUSH(root->items, list);
    }
    OptionGroups keys = {call->groups.at, call->groups.count - 1, 0};
    return options_from_yaml(keys, root, error) &&
           options_from_yaml(call->groups, call->flags, error);
}

/* What is wrong in a file is bad input; what is wrong in a flag is bad usage. */
static int check_options(const Invocation *call, Diagnostic *error)
{
    const char *target = call->job.context_options->target;
    if (target && !target_find(target, error)) {
        if (yaml_get(call->flags, "target"))
            return strpbrk(target, "./") ? BAD_INPUT : BAD_USAGE;
        locate_error(error, yaml_get(call->config, "target")->location);
        return BAD_INPUT;
    }
    if (!call->program->check || call->program->check(call->groups.at[0].values, error))
        return KEEP_GOING;
    if (!call->config)
        return BAD_USAGE;
    locate_error(error, call->config->location);
    return BAD_INPUT;
}

static int read_command_line(Invocation *call, int argc, char **argv, Diagnostic *error)
{
    Strings operands = {0};
    gather_options(call);
    call->flags = options_read_flags(call->groups, argc, argv, &operands, error);
    if (!call->flags || !options_from_yaml(call->groups, call->flags, error))
        return BAD_USAGE;
    if (call->command->help || call->command->version || call->command->complete)
        return describe_program(call, error);
    if (!take_operands(call, operands, error))
        return BAD_USAGE;
    if (call->command->config && !read_config(call, error))
        return BAD_INPUT;
    return check_options(call, error);
}

static bool run_job(Invocation *call, Diagnostic *error)
{
    Job *job = &call->job;
    if (call->command->verbose)
        on_note(report_note);
    job->module = load_module(job->input_path, &job->source, error);
    if (!job->module || !apply_context_options(job->context_options, job->module, error) ||
        !call->program->run(job, call->groups.at[0].values, error))
        return false;
    PUSH(job->files, (Output){call->command->out, .text = &job->output});
    return write_outputs(job->files, error);
}

int program_main(const Program *program, int argc, char **argv)
{
    program_name = program->name;
    on_out_of_memory(exit_out_of_memory);
    /* A limit on the size of files then fails a write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    Invocation *call = NEW(Invocation);
    call->program = program;
    Diagnostic error = {0};
    int status = read_command_line(call, argc, argv, &error);
    if (status == KEEP_GOING)
        status = run_job(call, &error) ? SUCCESS : BAD_INPUT;
    if (status != SUCCESS)
        report(&error, "error", true);
    if (status == BAD_USAGE)
        fprintf(stderr, "Try '%s --help'.\n", program->name);
    return status;
}
