/* ir-tune: prints the fastest schedule that a search finds, or that an earlier one found. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cache.h"
#include "cli/run_main.h"
#include "ir/syntax.h"
#include "run/functions.h"
#include "run/native.h"
#include "run/process.h"
#include "schedule/tune/search.h"
#include "support/display.h"

typedef struct {
    int64_t budget, trials, timeout, threads;
    const char *entry, *runner, *cache;
    bool no_cache;
} TuneOptions;

static const Option tune_options[] = {
    OPTION(TuneOptions, budget, INT, "search for this long", .fallback = "30",
           .value_name = "SECONDS"),
    OPTION(TuneOptions, trials, INT, "stop sooner, after this many candidates"),
    OPTION(TuneOptions, timeout, INT,
           "a run that takes longer has hung (default: by the planner's)", .value_name = "SECONDS"),
    OPTION(TuneOptions, threads, INT, "plan for this many OpenMP threads", .fallback = "1"),
    OPTION(TuneOptions, entry, STRING, "the function to tune; default @main or the only public one",
           .value_name = "NAME"),
    OPTION(TuneOptions, runner, STRING, "measure through this command, such as 'ssh board'",
           .value_name = "COMMAND"),
    OPTION(TuneOptions, cache, STRING, "keep results here (default: ~/.cache/ir-tune)",
           .value_name = "DIR"),
    OPTION(TuneOptions, no_cache, FLAG, "neither read nor write the cache"),
    {0},
};

#define CLEAR_LINE "\r\033[K"

static int64_t budget;

static void clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
}

static void show_progress(const Tuning *tuning)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, CLEAR_LINE "%.0f/%lld s, %d tried, best %s (%.2fx the planner's)\r",
                tuning->elapsed, (long long)budget, tuning->tried, duration_text(tuning->seconds),
                tuning->planned_seconds / tuning->seconds);
}

static void warn(const Diagnostic *warning)
{
    clear_progress();
    report_warning(warning);
}

static const char *schedule_text(const Space *space, const Tuning *tuning)
{
    Text out = {0};
    text_printf(&out,
                "# ir-tune for target %s%s: %d candidates, of which %d failed and %d were wrong.\n",
                json_string(space->target->name), is_interrupted() ? ", interrupted" : "",
                tuning->tried, tuning->failed, tuning->wrong);
    if (strcmp(tuning->yaml, space->yaml) != 0)
        text_printf(&out, "# A call takes %s, against %s with the planner's schedule.\n",
                    duration_text(tuning->seconds), duration_text(tuning->planned_seconds));
    else
        text_add(&out, "# None was clearly faster than this, the planner's schedule.\n");
    text_add(&out, tuning->yaml);
    return text_finish(&out);
}

/* `is_conclusive` is false for a search that a later one should not take on trust. */
static const char *search(const Space *space, Op *function, const TuneOptions *options,
                          bool *is_conclusive, Diagnostic *error)
{
    SearchOptions how = {.budget = (double)options->budget,
                         .timeout = options->timeout == UNSET ? 0 : (double)options->timeout,
                         .trials = options->trials == UNSET ? INT64_MAX : options->trials,
                         .runner = options->runner,
                         .show_progress = show_progress,
                         .warn = warn};
    Tuning tuning;
    budget = options->budget;
    bool has_searched = search_space(space, function, given_inputs(), how, &tuning, error);
    clear_progress();
    if (!has_searched)
        return NULL;
    bool all_failed = tuning.tried && tuning.failed == tuning.tried;
    if (all_failed)
        report_warning(&(Diagnostic){NULL, "every candidate failed; -v says why"});
    *is_conclusive = !is_interrupted() && !all_failed;
    return schedule_text(space, &tuning);
}

static void add_field(Text *key, const char *text)
{
    text = text ? text : "";
    text_printf(key, "%zu:%s", strlen(text), text);
}

/* All that a result depends on, but for the budget. The module holds the target and the fp mode. */
static bool write_key(Text *key, const Space *space, Op *function, const TuneOptions *options,
                      Diagnostic *error)
{
    const InputOptions *inputs = given_inputs();
    add_field(key, formatted("%s %lld %lld", IR_VERSION, (long long)options->trials,
                             (long long)inputs->seed));
    Strings fields = LIST(Strings, const char *, space->yaml, symbol_name(function),
                          options->runner, getenv("RUNNER"), getenv("OMP_NUM_THREADS"));
    PUSH_ALL(fields, inputs->shape);
    for (int i = 0; i < fields.count; i++)
        add_field(key, fields.at[i]);
    for (int i = 0; i < inputs->input.count; i++)
        if (strcmp(inputs->input.at[i], "random") != 0 &&
            !read_file(inputs->input.at[i], key, error))
            return false;
    print_module(key, outermost(function));
    return describe_compiler(key, error);
}

/* An entry is its budget on a line, and then the schedule. */
static const char *search_or_recall(const CacheEntry *entry, const Space *space, Op *function,
                                    const TuneOptions *options, Diagnostic *error)
{
    const char *known = read_cache_entry(entry);
    char *end;
    if (known && strtoll(known, &end, 10) >= options->budget) {
        note(NULL, "found in the cache: %s", entry->path);
        return end + 1;
    }
    bool is_conclusive;
    const char *found = search(space, function, options, &is_conclusive, error);
    Diagnostic warning;
    if (found && is_conclusive &&
        !write_cache_entry(entry, formatted("%lld\n%s", (long long)options->budget, found),
                           &warning))
        report_warning(&warning);
    return found;
}

static const char *find_schedule(const Space *space, Op *function, const TuneOptions *options,
                                 Diagnostic *error)
{
    const char *folder = options->cache ? options->cache : default_cache_folder("ir-tune");
    if (options->no_cache || !folder)
        return search(space, function, options, &(bool){0}, error);
    Text key = {0};
    CacheEntry entry;
    bool is_open = write_key(&key, space, function, options, error) &&
                   open_cache_entry(&entry, folder, &key, error);
    text_free(&key);
    if (!is_open) {
        report_warning(&(Diagnostic){NULL, formatted("not using the cache: %s", error->message)});
        return search(space, function, options, &(bool){0}, error);
    }
    const char *found = search_or_recall(&entry, space, function, options, error);
    close_cache_entry(&entry);
    return found;
}

static bool tune(Job *job, void *values, Diagnostic *error)
{
    const TuneOptions *options = values;
    Context context;
    if (!resolve_context(job->module, &context, error))
        return false;
    if (context.target->fallback)
        return fail(error, NULL,
                    "each target of a list needs its own schedule; name one with --target");
    survive_interruption();
    Op *function = find_entry(job->module, options->entry, error);
    Space space;
    if (!function || !survey_space(&space, function, options->threads, error))
        return false;
    const char *schedule = find_schedule(&space, function, options, error);
    if (schedule)
        text_add(&job->output, schedule);
    return schedule != NULL;
}

int tune_main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-tune",
        .summary = "search for a faster schedule by measuring, and print it as YAML",
        .options = tune_options,
        .options_size = sizeof(TuneOptions),
        .run = tune,
    };
    return main_with_inputs(program, argc, argv);
}
