#include "cli/compile.h"

#include <string.h>

#include "cli/emit_c.h"
#include "cli/stages.h"
#include "ir/syntax.h"
#include "schedule/plan.h"
#include "schedule/schedule.h"

typedef struct {
    const Yaml *steps;
    bool print_pipeline, print_ir;
    Schedule schedule;
} CompileOptions;

static const Option compile_options[] = {
    OPTION(CompileOptions, steps, YAML,
           "run this schedule instead of planning one; -c FILE takes it as the whole file"),
    OPTION(CompileOptions, print_pipeline, FLAG,
           "print the shell pipeline that gives the same C, instead of the C"),
    OPTION(CompileOptions, print_ir, FLAG, "print the scheduled IR instead of the C"),
    {0},
};

typedef struct {
    int64_t threads;
} PlanOptions;

static const Option plan_options[] = {
    OPTION(PlanOptions, threads, INT, "plan for this many OpenMP threads", .fallback = "1"),
    {0},
};

static OptionGroup c_group, plan_group, stage_group;

static bool plan(Op *module, Text *yaml, Schedule *schedule, Diagnostic *error)
{
    const PlanOptions *options = plan_group.values;
    return plan_and_run(module, options->threads, yaml, schedule, error);
}

static void add_shell_word(Text *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+.,/:=";
    if (*word && !word[strspn(word, plain)]) {
        text_printf(out, " %s", word);
        return;
    }
    text_add(out, " '");
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            text_add(out, "'\\'");
        text_char(out, *c);
    }
    text_char(out, '\'');
}

static void add_flag(Text *out, const char *flag, const char *value)
{
    if (value) {
        text_printf(out, " %s", flag);
        add_shell_word(out, value);
    }
}

static void add_context_flags(Text *out, const ContextOptions *options)
{
    add_flag(out, "--target", options->target);
    add_flag(out, "--fp", fp_option_word(options));
}

/* The first command reads the file and records the target and fp mode for the others. */
static void add_command(Text *out, const Job *job, const char *name)
{
    if (out->length) {
        text_printf(out, " |\n    ir-%s", name);
        return;
    }
    text_printf(out, "ir-%s", name);
    add_flag(out, "<", job->input_path);
    add_context_flags(out, job->context_options);
}

static void print_pipeline(Job *job, Schedule schedule, const COptions *c)
{
    Text *out = &job->output;
    for (int i = 0; i < schedule.count; i++) {
        /* A listing would end the pipe, so only what its step records on the module is kept. */
        if (!schedule.at[i].call.row->apply) {
            add_command(out, job, "fmt");
            add_context_flags(out, schedule.at[i].context_options);
            continue;
        }
        add_command(out, job, schedule.at[i].call.step->name);
        Strings flags = options_as_flags(schedule.at[i].groups, schedule.at[i].options);
        for (int j = 0; j < flags.count; j++)
            add_shell_word(out, flags.at[j]);
    }
    add_command(out, job, "emit-c");
    add_flag(out, "--prefix", c->prefix);
    add_flag(out, "--header", c->header);
    add_flag(out, "--weights", c->weights);
    text_char(out, '\n');
}

static bool check_compile(void *values, Diagnostic *error)
{
    CompileOptions *options = values;
    if (options->steps && option_is_set(plan_options, plan_group.values))
        return fail(
            error, NULL,
            "'threads' is for the planner; in a schedule, add the step 'tile: {threads: N}'");
    return !options->steps || read_schedule(options->steps, &options->schedule, error);
}

/* Runs the given schedule, or plans one. `folder` is where its stages go, if anywhere. */
static bool transform(const Job *job, Op *module, CompileOptions *options, const char *folder,
                      Diagnostic *error)
{
    StageOptions stages = {((const StageOptions *)stage_group.values)->check, folder};
    bool is_watched = stages.check || stages.dump;
    if (!options->steps) {
        options->schedule = (Schedule){0};
        if (!plan(is_watched ? clone_module(module) : module, NEW(Text), &options->schedule, error))
            return false;
    }
    if (is_watched)
        return run_in_stages(job, options->schedule, module, stages, error);
    return !options->steps || options->print_pipeline ||
           run_schedule(options->schedule, module, error);
}

static const char *dump_folder(void)
{
    return ((const StageOptions *)stage_group.values)->dump;
}

/* Each target of a list gets a plan, or a run of the given schedule, of its own. */
static bool compile_variants(Job *job, const Target *target, CompileOptions *options,
                             Diagnostic *error)
{
    if (options->print_pipeline || options->print_ir)
        return fail(error, NULL, "each target of a list has its own %s; name one with --target",
                    options->print_ir ? "IR" : "pipeline");
    Ops modules = module_per_target(job->module, target);
    for (int i = 0; i < modules.count; i++, target = target->fallback) {
        const char *folder = dump_folder() ? formatted("%s/%s", dump_folder(), target->name) : NULL;
        if (!transform(job, modules.at[i], options, folder, error))
            return false;
    }
    return emit_job_variants(job, modules, c_group.values, error);
}

static bool compile(Job *job, void *values, Diagnostic *error)
{
    CompileOptions *options = values;
    const Target *target = module_target(job->module, error);
    if (!target || target->fallback)
        return target && compile_variants(job, target, options, error);
    if (!transform(job, job->module, options, dump_folder(), error))
        return false;
    if (options->print_pipeline) {
        print_pipeline(job, options->schedule, c_group.values);
        return true;
    }
    if (!options->print_ir)
        return emit_job(job, c_group.values, error);
    print_module(&job->output, job->module);
    return true;
}

int compile_main(int argc, char **argv)
{
    c_group = option_group(NULL, c_options, sizeof(COptions));
    plan_group = option_group(NULL, plan_options, sizeof(PlanOptions));
    stage_group = option_group(NULL, stage_options, sizeof(StageOptions));
    const Program program = {
        .name = "ir-compile",
        .summary = "plan a schedule or read one, run it and emit C",
        .options = compile_options,
        .options_size = sizeof(CompileOptions),
        .groups = LIST(OptionGroups, OptionGroup, plan_group, c_group, stage_group),
        .list_option = "steps",
        .check = check_compile,
        .run = compile,
    };
    return main_with_inputs(program, argc, argv);
}

static bool print_plan(Job *job, void *options, Diagnostic *error)
{
    (void)options;
    return plan(job->module, &job->output, &(Schedule){0}, error);
}

int schedule_main(int argc, char **argv)
{
    plan_group = option_group(NULL, plan_options, sizeof(PlanOptions));
    const Program program = {
        .name = "ir-schedule",
        .groups = {&plan_group, 1, 0},
        .summary = "print the schedule that ir-compile would run, as YAML",
        .run = print_plan,
    };
    return program_main(&program, argc, argv);
}
