/*
 * Each candidate is scheduled and compiled in a copy of this process, which keeps its crashes and
 * its memory. One that looks fast then runs in turns with the best so far and with the planner's,
 * because a time from a minute ago says little on a machine that is shared.
 */
#include "schedule/tune/search.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ir/syntax.h"
#include "run/check.h"
#include "run/functions.h"
#include "run/process.h"
#include "support/display.h"
#include "transform/common/tags.h"

enum { DUEL_ROUNDS = 3, FINAL_ROUNDS = 7, LARGEST_FIELD = 3, ATTEMPTS = 3, MOST_REPEATS = 2000 };
#define ROUND_SECONDS 0.02
#define PROMISING 1.03   /* times the best so far */
#define LEAST_GAIN 0.99  /* to replace the best so far */
#define LEAST_WIN 0.98   /* to be written instead of the planner's */
#define FIRST_TIMEOUT 30 /* seconds, while nothing is known of a run */
#define REFERENCE_TIMEOUT 300
#define FIRST_BUILD_TIMEOUT 1e6

static const char repeated[] = "gives the same IR as an earlier one";

typedef struct {
    Variant variant;
    const char *yaml;
    Executable *executable;
    double seconds;
} Contender;

typedef struct {
    const Space *space;
    Op *function;
    SearchOptions options;
    FpMode fp;
    Checker *checker;
    Tuning *tuning;

    Contender planned, best;
    const Contender *building;
    const char *record_path; /* where a build leaves the hash of its IR, and then its schedule */
    Map variants;            /* by their text */
    Ints hashes;

    double start;
    double build_seconds, run_seconds; /* that the planner's schedule took */
} Search;

/* Tags aside, since they do not reach the code. */
static int64_t hash_of(const Op *module)
{
    Op *copy = clone_module(module);
    Ops ops = ops_within(copy);
    for (int i = 0; i < ops.count; i++)
        set_tag(ops.at[i], NULL);
    Text text = {0};
    normalize_module(copy);
    print_module(&text, copy);
    int64_t hash = (int64_t)(XXH3_64bits(text.bytes, text.length) >> 1);
    text_free(&text);
    return hash;
}

static bool build_in_child(void *context, Diagnostic *error)
{
    const Search *self = context;
    Op *module = outermost(self->function);
    const char *name = symbol_name(self->function);
    Text yaml = {0}, record = {0};
    on_note(NULL);
    if (!(self->building == &self->planned
              ? run_schedule(self->space->plan, module, error)
              : run_variant(self->space, &self->building->variant, module, &yaml, error)))
        return false;
    int64_t hash = hash_of(module);
    if (ints_find(self->hashes, hash) >= 0)
        return fail(error, NULL, "%s", repeated);
    text_printf(&record, "%lld\n%s", (long long)hash, yaml.length ? yaml.bytes : self->space->yaml);
    Op *function = find_entry(module, name, error);
    return function && write_file(self->record_path, &record, error) &&
           compile_executable(self->building->executable, module, (Ops){&function, 1, 0}, error);
}

static bool build_contender(Search *self, Contender *contender, double seconds, Diagnostic *error)
{
    contender->executable =
        new_executable((Ops){&self->function, 1, 0},
                       (NativeOptions){.is_timed = true, .runner = self->options.runner}, error);
    self->building = contender;
    const char *ending = run_forked(build_in_child, self, seconds);
    if (ending)
        return fail(error, NULL, "%s", ending);
    Text record = {0};
    if (!read_file(self->record_path, &record, error))
        return false;
    char *end;
    PUSH(self->hashes, strtoll(text_finish(&record), &end, 10));
    contender->yaml = end + 1;
    return true;
}

static double run_timeout(const Search *self)
{
    return self->options.timeout > 0 ? self->options.timeout
           : self->run_seconds > 0   ? 2 + 10 * self->run_seconds
                                     : FIRST_TIMEOUT;
}

static double seconds_left(const Search *self)
{
    return self->options.budget - (seconds_now() - self->start);
}

static bool time_contender(const Search *self, const Contender *contender, Outcome *outcome,
                           double *seconds, Diagnostic *error)
{
    Timing timing = {0};
    bool has_run =
        time_executable(contender->executable, checker_inputs(self->checker),
                        (TimeLimits){ROUND_SECONDS, run_timeout(self)}, outcome, &timing, error);
    *seconds = timing.seconds;
    return has_run;
}

/* False unless every contender ran. */
static bool time_round(const Search *self, Contender *const *field, int count, double *seconds)
{
    for (int i = 0; i < count; i++) {
        Outcome outcome;
        if (is_interrupted() ||
            !time_contender(self, field[i], &outcome, &seconds[i], &(Diagnostic){0}))
            return false;
        outcome_free(&outcome);
    }
    return true;
}

/*
 * Whether the first beats each of the others in most rounds, and by `margin` at its best. Times are
 * taken afresh: the one that made a candidate look fast may have been luck.
 */
static bool wins(const Search *self, Contender *const *field, int count, int rounds, double margin)
{
    assert(count <= LARGEST_FIELD);
    double best[LARGEST_FIELD] = {0}, seconds[LARGEST_FIELD] = {0};
    int won = 0, lost = 0;
    for (int attempt = 0; attempt < 2 * rounds && won + lost < rounds && 2 * lost < rounds;
         attempt++) {
        if (!time_round(self, field, count, seconds))
            continue;
        bool is_first = true;
        for (int i = 0; i < count; i++) {
            best[i] = won + lost ? fmin(best[i], seconds[i]) : seconds[i];
            is_first &= !i || seconds[0] < seconds[i];
        }
        won += is_first;
        lost += !is_first;
    }
    bool is_ahead = 2 * won > rounds;
    for (int i = 0; won + lost && i < count; i++) {
        field[i]->seconds = best[i];
        is_ahead &= !i || best[0] < margin * best[i];
    }
    return is_ahead;
}

static bool has_improved(const Search *self)
{
    return self->best.executable != self->planned.executable;
}

static void report(Search *self)
{
    Tuning *tuning = self->tuning;
    tuning->yaml = self->best.yaml;
    tuning->planned_seconds = self->planned.seconds;
    tuning->seconds = has_improved(self) ? self->best.seconds : self->planned.seconds;
    tuning->elapsed = seconds_now() - self->start;
    self->options.show_progress(tuning);
}

static bool beats_the_best(Search *self, Contender *candidate)
{
    Contender *field[] = {candidate, &self->planned, &self->best};
    return candidate->seconds < PROMISING * self->tuning->seconds &&
           wins(self, field, has_improved(self) ? 3 : 2, DUEL_ROUNDS, LEAST_GAIN);
}

/* Gives what became of it, for -v. */
static const char *try_candidate(Search *self, Contender *candidate)
{
    Diagnostic error = {0};
    Outcome outcome;
    double patience = fmin(10 + 20 * self->build_seconds, seconds_left(self));
    bool has_run = build_contender(self, candidate, fmax(patience, 0.01), &error) &&
                   time_contender(self, candidate, &outcome, &candidate->seconds, &error);
    if (!has_run &&
        (is_interrupted() || seconds_left(self) <= 0 || !strcmp(error.message, repeated)))
        return error.message;
    self->tuning->tried++;
    if (!has_run) {
        self->tuning->failed++;
        return formatted("failed: %s", error.message);
    }
    if (!check_outcome(self->checker, outcome, self->fp, &error)) {
        self->tuning->wrong++;
        self->options.warn(&(Diagnostic){
            error.location,
            formatted("dropped a candidate with another result: %s; its schedule was\n%s",
                      error.message, candidate->yaml)});
        return "wrong";
    }
    if (!beats_the_best(self, candidate))
        return duration_text(candidate->seconds);
    if (has_improved(self))
        discard_executable(self->best.executable);
    self->best = *candidate;
    return formatted("%s, the best so far", duration_text(candidate->seconds));
}

/* False once nothing new lies near the best. */
static bool next_variant(Search *self, uint64_t *random, Variant *variant)
{
    for (int i = 0; i < MOST_REPEATS; i++) {
        *variant = neighbour_of(self->space, &self->best.variant, random);
        if (!map_get_int(&self->variants, variant_text(variant))) {
            map_put_int(&self->variants, variant_text(variant), true);
            return true;
        }
    }
    return false;
}

/* There is time for another candidate, and then for the final rounds. */
static bool may_go_on(const Search *self)
{
    double final = has_improved(self) ? 2 * FINAL_ROUNDS * self->run_seconds : 0;
    return !is_interrupted() && self->tuning->tried < self->options.trials &&
           seconds_left(self) > self->build_seconds / 2 + final;
}

static void climb(Search *self, uint64_t random)
{
    Contender candidate = {0};
    map_put_int(&self->variants, variant_text(&self->best.variant), true);
    while (may_go_on(self) && next_variant(self, &random, &candidate.variant)) {
        const char *fate = try_candidate(self, &candidate);
        note(NULL, "candidate with %s: %s", variant_text(&candidate.variant), fate);
        if (candidate.executable != self->best.executable)
            discard_executable(candidate.executable);
        report(self);
    }
    /* An interrupted search keeps its best, which has beaten the planner's once. */
    Contender *field[] = {&self->best, &self->planned};
    if (has_improved(self) && !wins(self, field, 2, FINAL_ROUNDS, LEAST_WIN) && !is_interrupted()) {
        note(NULL, "measured again, the best candidate is not clearly faster than the planner's");
        self->best = self->planned;
    }
    report(self);
}

static bool run_planned(Search *self, Diagnostic *error)
{
    Outcome outcome;
    double start = seconds_now();
    if (!time_contender(self, &self->planned, &outcome, &self->planned.seconds, error))
        return false;
    self->run_seconds = seconds_now() - start;
    return check_outcome(self->checker, outcome, self->fp, error);
}

/* A runner may fail now and then. */
static bool measure_planned(Search *self, Diagnostic *error)
{
    if (!build_contender(self, &self->planned, FIRST_BUILD_TIMEOUT, error))
        return false;
    self->build_seconds = seconds_now() - self->start;
    for (int attempt = 0; attempt < ATTEMPTS && !is_interrupted(); attempt++) {
        if (run_planned(self, error)) {
            self->best = self->planned;
            report(self);
            return true;
        }
    }
    return false;
}

bool search_space(const Space *space, Op *function, const InputOptions *inputs,
                  SearchOptions options, Tuning *tuning, Diagnostic *error)
{
    Search self = {.space = space,
                   .function = function,
                   .options = options,
                   .tuning = tuning,
                   .planned.variant = planned_variant(space),
                   .start = seconds_now()};
    *tuning = (Tuning){.yaml = space->yaml};
    CheckOptions checking = {
        .entry = symbol_name(function),
        .native = true,
        .running = {.runner = options.runner, .timeout = fmax(options.timeout, REFERENCE_TIMEOUT)}};
    Diagnostics warnings = {0};
    self.record_path = temporary_path("record", error);
    if (!self.record_path || !module_fp(outermost(function), &self.fp, error))
        return false;
    self.checker =
        start_checker(clone_module(outermost(function)), &checking, inputs, &warnings, error);
    if (!self.checker)
        return false;
    bool is_measured = measure_planned(&self, error);
    for (int i = 0; i < warnings.count; i++)
        options.warn(&warnings.at[i]);
    if (is_measured)
        climb(&self, (uint64_t)inputs->seed);
    finish_checker(self.checker);
    return is_measured || is_interrupted() ||
           fail(error, error->location, "with the planner's schedule: %s", error->message);
}
