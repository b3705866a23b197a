#include "run/check.h"

#include "ir/syntax.h"
#include "run/compare.h"
#include "run/demands.h"
#include "run/functions.h"
#include "run/interpret.h"
#include "run/native.h"

/* A reference of more steps, about a second's worth, is compiled. */
enum { MOST_INTERPRETED_STEPS = 55 * 1000 * 1000, PERTURBED_RUNS = 4 };
/* An error this many times what one perturbed run allows anywhere needs no second one. */
enum { HOPELESS = 8 };

/* One of the two programs. */
typedef struct {
    Op *module;
    Ops functions; /* in the same order in both */
    Executable *executable;
} Side;

/* The check of one function. */
typedef struct {
    int index;
    bool has_run, is_large, is_skipped;
    Arrays inputs;
    Outcome expected;
    VEC(Outcome *) perturbed; /* the reference's runs on moved inputs; NULL for one that failed */

    /* The rest is of one candidate. */
    Arrays candidate_inputs;
    Outcome actual;
    VEC(Comparison) comparisons;
    Ints compared; /* per comparison: a result, or past those an argument */
} Trial;

struct Checker {
    Side reference, candidate;
    const CheckOptions *options;
    const InputOptions *inputs;
    VEC(Trial) trials;
    Tolerance tolerance;
    Map helpers; /* the names that a checked function without arguments calls */
    Diagnostics *warnings;
    Diagnostic *error;
};

static bool run_side(Checker *checker, Side *side, int index, Arrays inputs, bool is_compiled,
                     Outcome *outcome)
{
    if (!is_compiled)
        return interpret(side->functions.at[index], inputs,
                         (InterpretOptions){.vscale = checker->inputs->vscale}, outcome,
                         checker->error) == RUN_FINISHED;
    if (!side->executable)
        side->executable = build_executable(side->module, side->functions,
                                            checker->options->running, checker->error);
    return side->executable &&
           run_executable(side->executable, index, inputs, outcome, checker->error);
}

static bool run_reference(Checker *checker, Trial *trial)
{
    Side *side = &checker->reference;
    Op *function = side->functions.at[trial->index];
    InterpretOptions options = {.step_limit =
                                    checker->options->interpret ? 0 : MOST_INTERPRETED_STEPS,
                                .vscale = checker->inputs->vscale};
    RunStatus status =
        interpret(function, trial->inputs, options, &trial->expected, checker->error);
    trial->is_large = status == RUN_TOO_LONG;
    note(function->location, "@%s: the reference is %s, and FILE is %s", symbol_name(function),
         trial->is_large ? "compiled (scalar, strict) because it is large" : "interpreted",
         trial->is_large || checker->options->native ? "compiled" : "interpreted");
    if (!trial->is_large)
        return status == RUN_FINISHED;
    set_module_target(side->module, target_find("scalar", checker->error));
    set_module_fp(side->module, FP_STRICT);
    return run_side(checker, side, trial->index, trial->inputs, true, &trial->expected);
}

/* Bufferization may have made a tensor a memref, in any layout. */
static bool adapt_inputs(Checker *checker, Trial *trial)
{
    const Op *function = checker->candidate.functions.at[trial->index];
    Types wanted = function_inputs(function_signature(function));
    Types given =
        function_inputs(function_signature(checker->reference.functions.at[trial->index]));
    for (int i = 0; i < wanted.count; i++) {
        Array *input = trial->inputs.at[i];
        if (wanted.at[i] == given.at[i]) {
            PUSH(trial->candidate_inputs, array_retain(input));
            continue;
        }
        Array *copy = shape_is_instance(array_sizes(input), wanted.at[i])
                          ? array_create_as(wanted.at[i], array_sizes(input))
                          : NULL;
        if (!copy)
            return fail(checker->error, function->location,
                        "%s is %s, but the reference gets the shape %s; give a --shape that fits",
                        argument_label(function, i), type_text(wanted.at[i]),
                        shape_text(array_sizes(input)));
        array_copy(copy, input);
        PUSH(trial->candidate_inputs, copy);
    }
    return true;
}

static const Array *observed(const Outcome *outcome, int64_t index)
{
    return index < outcome->results.count ? outcome->results.at[index]
                                          : outcome->arguments.at[index - outcome->results.count];
}

static void start_comparisons(const Checker *checker, Trial *trial)
{
    const Op *function = checker->candidate.functions.at[trial->index];
    int results = trial->expected.results.count;
    for (int i = 0; i < results + trial->inputs.count; i++) {
        const Array *expected = observed(&trial->expected, i),
                    *actual = observed(&trial->actual, i);
        int argument = i - results;
        if (argument >= 0) {
            if (!expected ||
                (!outcome_changed(&trial->expected, argument, trial->inputs.at[argument]) &&
                 !outcome_changed(&trial->actual, argument, trial->candidate_inputs.at[argument])))
                continue;
            actual = actual ? actual : trial->candidate_inputs.at[argument];
        }
        const char *label =
            argument < 0 ? formatted("result %d", i) : argument_label(function, argument);
        PUSH(trial->comparisons, start_comparison(label, expected, actual, checker->tolerance));
        PUSH(trial->compared, i);
    }
}

static Difference find_difference(const Trial *trial)
{
    Difference difference = {0};
    for (int i = 0; i < trial->comparisons.count && !difference.message; i++)
        difference = first_difference(&trial->comparisons.at[i]);
    return difference;
}

/* Where the reference gives what it never wrote, any value is right. True if it does somewhere. */
static bool excuse_unspecified(const Checker *checker, Trial *trial, Fill fill)
{
    Outcome other;
    if (interpret(checker->reference.functions.at[trial->index], trial->inputs,
                  (InterpretOptions){.fill = fill, .vscale = checker->inputs->vscale}, &other,
                  &(Diagnostic){0}) != RUN_FINISHED)
        return false;
    bool has_moved = false;
    for (int i = 0; i < trial->comparisons.count; i++) {
        const Array *moved = observed(&other, trial->compared.at[i]);
        has_moved |= moved && allow_unspecified(&trial->comparisons.at[i], moved);
    }
    outcome_free(&other);
    return has_moved;
}

static Outcome *run_perturbed(Checker *checker, const Trial *trial, uint64_t seed)
{
    Arrays inputs = {0};
    for (int i = 0; i < trial->inputs.count; i++)
        PUSH(inputs, checked_memory(perturbed_copy(trial->inputs.at[i], &seed)));
    Outcome *other = NEW(Outcome);
    bool has_run =
        run_side(checker, &checker->reference, trial->index, inputs, trial->is_large, other);
    release_arrays(inputs);
    return has_run ? other : NULL;
}

/* Where rounding its inputs moves the reference, rounding on the way may move the candidate. */
static double excuse_sensitivity(Checker *checker, Trial *trial, int run)
{
    if (run == trial->perturbed.count)
        PUSH(trial->perturbed, run_perturbed(checker, trial, (uint64_t)run));
    const Outcome *other = trial->perturbed.at[run];
    double most = 0;
    for (int i = 0; other && i < trial->comparisons.count; i++) {
        const Array *moved = observed(other, trial->compared.at[i]);
        double allowed =
            moved ? allow_sensitivity(&trial->comparisons.at[i], moved, checker->tolerance) : 0;
        most = allowed > most ? allowed : most;
    }
    return most;
}

static const char *unexcused_difference(Checker *checker, Trial *trial)
{
    Difference difference = find_difference(trial);
    /* An or or a maximum can hide one fill, so several are tried. */
    for (Fill fill = FILL_ZERO; fill < FILL_COUNT && difference.message && !trial->is_large;
         fill++) {
        if (!excuse_unspecified(checker, trial, fill) && fill == FILL_ZERO &&
            difference.is_in_floats)
            break;
        difference = find_difference(trial);
    }
    for (int run = 0; run < PERTURBED_RUNS && difference.is_in_floats; run++) {
        note(NULL, "%s; measuring how sensitive the reference is", difference.message);
        double most = excuse_sensitivity(checker, trial, run);
        difference = find_difference(trial);
        if (difference.error > HOPELESS * most && run > 0)
            break;
    }
    return difference.message;
}

static void warn_if_vacuous(const Checker *checker, const Trial *trial)
{
    const Op *function = checker->reference.functions.at[trial->index];
    if (trial->expected.printed.text.length)
        return;
    for (int i = 0; i < trial->comparisons.count; i++)
        if (!is_vacuous(&trial->comparisons.at[i]))
            return;
    const char *message =
        formatted("nothing of @%s was compared: it gives no element that is defined and not NaN",
                  symbol_name(function));
    PUSH(*checker->warnings, (Diagnostic){function->location, message});
}

/* A helper may need what only its callers pass it. It is then checked through them. */
static bool skip_if_helper(Checker *checker, const Trial *trial)
{
    const Op *function = checker->reference.functions.at[trial->index];
    if (checker->options->entry || !trial->inputs.count ||
        !map_get(&checker->helpers, symbol_name(function)))
        return false;
    const char *message =
        formatted("@%s is checked only through its callers, since alone it fails: %s",
                  symbol_name(function), checker->error->message);
    PUSH(*checker->warnings, (Diagnostic){checker->error->location, message});
    return true;
}

static void find_helpers(Checker *checker)
{
    for (int i = 0; i < checker->reference.functions.count; i++) {
        const Op *caller = checker->reference.functions.at[i];
        Ops calls = op_body(caller)->arguments.count ? (Ops){0} : ops_of_kind(caller, FUNC_CALL);
        for (int j = 0; j < calls.count; j++)
            map_put(&checker->helpers, op_attr(calls.at[j], "callee")->text, caller);
    }
}

static bool know_expected(Checker *checker, Trial *trial)
{
    if (!trial->has_run && !run_reference(checker, trial)) {
        trial->is_skipped = skip_if_helper(checker, trial);
        if (!trial->is_skipped)
            return false;
    }
    trial->has_run = true;
    return true;
}

static bool judge(Checker *checker, Trial *trial)
{
    start_comparisons(checker, trial);
    const char *message = unexcused_difference(checker, trial);
    if (!message)
        message = printed_difference(&trial->expected.printed, &trial->actual.printed,
                                     checker->tolerance);
    const Op *function = checker->candidate.functions.at[trial->index];
    if (message)
        return fail(checker->error, function->location, "@%s differs: %s", symbol_name(function),
                    message);
    warn_if_vacuous(checker, trial);
    return true;
}

static bool run_trial(Checker *checker, Trial *trial)
{
    return know_expected(checker, trial) &&
           (trial->is_skipped ||
            (adapt_inputs(checker, trial) &&
             run_side(checker, &checker->candidate, trial->index, trial->candidate_inputs,
                      trial->is_large || checker->options->native, &trial->actual) &&
             judge(checker, trial)));
}

static void forget_candidate(Trial *trial)
{
    for (int i = 0; i < trial->comparisons.count; i++)
        finish_comparison(&trial->comparisons.at[i]);
    release_arrays(trial->candidate_inputs);
    outcome_free(&trial->actual);
    trial->comparisons.count = trial->compared.count = trial->candidate_inputs.count = 0;
}

static bool are_interchangeable(Types a, Types b)
{
    bool are = a.count == b.count;
    for (int i = 0; are && i < a.count; i++)
        are =
            element_of(a.at[i]) == element_of(b.at[i]) && is_shaped(a.at[i]) == is_shaped(b.at[i]);
    return are;
}

/* Functions of nested modules can share a name; those pair up in order. */
static Map functions_by_name(const Op *module)
{
    Map by_name = {0};
    Ops functions = defined_functions(module);
    for (int i = functions.count - 1; i >= 0; i--) {
        Ops *namesakes = map_get(&by_name, symbol_name(functions.at[i]));
        if (!namesakes) {
            namesakes = NEW(Ops);
            map_put(&by_name, symbol_name(functions.at[i]), namesakes);
        }
        PUSH(*namesakes, functions.at[i]);
    }
    return by_name;
}

static bool pair_functions(Checker *checker)
{
    Map by_name = functions_by_name(checker->candidate.module);
    for (int i = 0; i < checker->reference.functions.count; i++) {
        const Op *original = checker->reference.functions.at[i];
        Ops *namesakes = map_get(&by_name, symbol_name(original));
        if (!namesakes || !namesakes->count)
            return fail(checker->error, original->location,
                        "FILE does not define @%s; name a function that both have with --entry",
                        symbol_name(original));
        Op *function = namesakes->at[--namesakes->count];
        Type *wanted = function_signature(original), *type = function_signature(function);
        if (!are_interchangeable(function_inputs(wanted), function_inputs(type)) ||
            !are_interchangeable(function_results(wanted), function_results(type)))
            return fail(checker->error, function->location,
                        "@%s has the type %s, but the reference has %s", symbol_name(function),
                        type_text(type), type_text(wanted));
        PUSH(checker->candidate.functions, function);
    }
    return true;
}

static bool choose_functions(Checker *checker)
{
    Side *side = &checker->reference;
    if (!checker->options->entry)
        side->functions = public_functions(side->module);
    if (side->functions.count)
        return true;
    Op *entry = find_entry(side->module, checker->options->entry, checker->error);
    PUSH(side->functions, entry);
    return entry != NULL;
}

Checker *start_checker(Op *reference, const CheckOptions *options, const InputOptions *inputs,
                       Diagnostics *warnings, Diagnostic *error)
{
    Checker *checker = NEW(Checker);
    *checker = (Checker){.reference.module = reference,
                         .options = options,
                         .inputs = inputs,
                         .warnings = warnings,
                         .error = error};
    if (!choose_functions(checker))
        return NULL;
    find_helpers(checker);
    Map demands = find_demands(reference);
    for (int i = 0; i < checker->reference.functions.count; i++) {
        PUSH(checker->trials, (Trial){.index = i});
        if (!make_inputs(checker->reference.functions.at[i], inputs, &demands,
                         &LAST(checker->trials).inputs, error)) {
            finish_checker(checker);
            return NULL;
        }
    }
    return checker;
}

static void meet_candidate(Checker *checker, Side candidate, FpMode fp, Diagnostic *error)
{
    checker->candidate = candidate;
    checker->tolerance = tolerance_for(checker->reference.module, fp);
    checker->error = error;
}

bool check_candidate(Checker *checker, Op *candidate, FpMode fp, Diagnostic *error)
{
    meet_candidate(checker, (Side){.module = candidate}, fp, error);
    bool agrees = pair_functions(checker);
    for (int i = 0; agrees && i < checker->trials.count; i++) {
        agrees = run_trial(checker, &checker->trials.at[i]);
        forget_candidate(&checker->trials.at[i]);
    }
    if (checker->candidate.executable)
        discard_executable(checker->candidate.executable);
    return agrees;
}

Arrays checker_inputs(const Checker *checker)
{
    return checker->trials.at[0].inputs;
}

bool check_outcome(Checker *checker, Outcome actual, FpMode fp, Diagnostic *error)
{
    meet_candidate(checker, checker->reference, fp, error);
    Trial *trial = &checker->trials.at[0];
    trial->actual = actual;
    bool agrees =
        know_expected(checker, trial) && adapt_inputs(checker, trial) && judge(checker, trial);
    forget_candidate(trial);
    return agrees;
}

void finish_checker(Checker *checker)
{
    for (int i = 0; checker && i < checker->trials.count; i++) {
        Trial *trial = &checker->trials.at[i];
        release_arrays(trial->inputs);
        outcome_free(&trial->expected);
        for (int run = 0; run < trial->perturbed.count; run++)
            if (trial->perturbed.at[run])
                outcome_free(trial->perturbed.at[run]);
    }
}
