#include "cli/stages.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ir/syntax.h"
#include "run/check.h"
#include "run/process.h"
#include "schedule/registry.h"
#include "target/description.h"

const Option stage_options[] = {
    OPTION(StageOptions, check, FLAG,
           "run each stage, and name the first step that changes a result"),
    OPTION(StageOptions, dump, STRING, "keep the IR of each stage in this folder",
           .value_name = "DIR"),
    {0},
};

typedef struct {
    const Job *job;
    Op *module;
    const char *folder;
    int digits;
    Checker *checker; /* NULL without --check */
    CheckOptions check_options;
    Diagnostics warnings;
} Stages;

static bool is_stage_name(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    bool is_known = !strcmp(name + digits, "-input.mlir");
    for (const Step *const *step = all_steps; *step; step++)
        is_known |= !strcmp(name + digits, formatted("-%s.mlir", (*step)->name));
    return digits >= 2 && is_known;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The stages of an earlier schedule would pass for those of this one. */
static bool clear_folder(const Stages *self, Diagnostic *error)
{
    if (!make_folders(self->folder, error))
        return false;
    Strings stale = {0};
    DIR *folder = opendir(self->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (is_stage_name(entry->d_name))
            PUSH(stale, formatted("%s/%s", self->folder, entry->d_name));
    if (folder)
        closedir(folder);
    for (int i = 0; i < stale.count; i++)
        if (self->job->input_path && is_same_file(stale.at[i], self->job->input_path))
            return fail(error, NULL, "the dump would replace its input, %s; name another folder",
                        stale.at[i]);
    for (int i = 0; i < stale.count; i++)
        remove(stale.at[i]);
    return true;
}

static bool dump_stage(const Stages *self, int number, const char *name, Diagnostic *error)
{
    if (!self->folder)
        return true;
    Text text = {0};
    print_module(&text, self->module);
    const char *path = formatted("%s/%0*d-%s.mlir", self->folder, self->digits, number, name);
    bool is_written = write_outputs(LIST(Outputs, Output, {path, .text = &text}), error);
    text_free(&text);
    return is_written;
}

static bool can_run(const Target *target)
{
    const char *runner = getenv("RUNNER");
    return (runner && *runner) || host_has_flags(target->intrinsics->cpu_flags);
}

/* As in ir-check, the tolerance is that of --fp if it is given. */
static bool check_stage(Stages *self, Diagnostic *error)
{
    Op *candidate = clone_module(self->module);
    Context context;
    if (!resolve_context(candidate, &context, error))
        return false;
    if (!can_run(context.target)) {
        set_module_target(candidate, target_find("scalar", error));
        if (self->check_options.native)
            report_warning(&(Diagnostic){
                NULL, formatted("this processor cannot run %s, so the last stage is checked as "
                                "scalar C; set CC and RUNNER to check the real C",
                                context.target->name)});
    }
    int fp = self->job->context_options->fp;
    return check_candidate(self->checker, candidate, fp < 0 ? context.fp : (FpMode)fp, error);
}

static bool run_stage(Stages *self, Schedule schedule, int index, Diagnostic *error)
{
    const ScheduledStep *step = &schedule.at[index];
    const char *name = step->call.step->name;
    if (!run_scheduled_step(schedule, index, self->module, error) ||
        !dump_stage(self, index + 1, name, error))
        return false;
    if (!self->checker || !step->call.has_applied)
        return true;
    note(step->location, "checking step %d (%s)", index + 1, name);
    return check_stage(self, error) ||
           fail(error, step->location, "step %d (%s) is the first to change a result: %s",
                index + 1, name, error->message);
}

/* The input is compared with itself, so that no step is blamed for a program that cannot run. */
static bool start_checking(Stages *self, Diagnostic *error)
{
    self->checker = start_checker(clone_module(self->module), &self->check_options, given_inputs(),
                                  &self->warnings, error);
    if (!self->checker || !check_stage(self, error))
        return fail(error, error->location, "before any step: %s", error->message);
    for (int i = 0; i < self->warnings.count; i++)
        report_warning(&self->warnings.at[i]);
    return true;
}

static bool check_c(Stages *self, Diagnostic *error)
{
    note(NULL, "checking the C");
    self->check_options.native = true;
    return check_stage(self, error) ||
           fail(error, error->location, "every step keeps the results, but emit-c does not: %s",
                error->message);
}

bool run_in_stages(const Job *job, Schedule schedule, Op *module, StageOptions options,
                   Diagnostic *error)
{
    Stages self = {.job = job, .module = module, .folder = options.dump};
    self.digits = (int)strlen(formatted("%02d", schedule.count));
    /* With the target recorded from the start, the first two stages differ only by their step. */
    bool is_sound = resolve_context(module, &(Context){0}, error) &&
                    (!self.folder || clear_folder(&self, error)) &&
                    dump_stage(&self, 0, "input", error) &&
                    (!options.check || start_checking(&self, error));
    for (int i = 0; is_sound && i < schedule.count; i++)
        is_sound = run_stage(&self, schedule, i, error);
    is_sound = is_sound && (!options.check || check_c(&self, error));
    finish_checker(self.checker);
    return is_sound;
}
