/* ir-bench: times a function as it is given, alone or against another form of it. */
#include <math.h>

#include "cli/run_main.h"
#include "ir/syntax.h"
#include "run/bench.h"
#include "run/demands.h"
#include "run/functions.h"
#include "support/display.h"
#include "support/integer.h"

typedef struct {
    const char *entry, *runner;
    int64_t rounds, round_ms;
    bool json, no_peak;
} BenchOptions;

static const Option bench_options[] = {
    OPTION(BenchOptions, entry, STRING,
           "the function to time; default @main or the only public one", .value_name = "NAME"),
    OPTION(BenchOptions, rounds, INT, "take the best of this many rounds", .fallback = "5"),
    OPTION(BenchOptions, round_ms, INT, "call the function for this long in each round",
           .fallback = "40"),
    OPTION(BenchOptions, no_peak, FLAG, "do not measure the peak"),
    OPTION(BenchOptions, runner, STRING, "run through this command, such as 'ssh board'",
           .value_name = "COMMAND"),
    OPTION(BenchOptions, json, FLAG, "print JSON"),
    {0},
};

#define PEAK_SECONDS 0.01

typedef struct {
    const char *file;
    const Target *target;
    Contestant kernel;
    Contestant *peak; /* NULL if it is not measured; two entries may share one */
} Entry;
typedef VEC(Entry) Entries;

static double per_nanosecond(double amount, const Contestant *contestant)
{
    return amount / contestant->best.seconds * 1e-9;
}

static int64_t threads_of(const Entry *entry)
{
    return min_int((int64_t)entry->kernel.best.threads, entry->kernel.work.widest_split);
}

static double peak_gflops(const Entry *entry)
{
    return per_nanosecond(entry->peak->work.flops, entry->peak) * (double)threads_of(entry);
}

/* What --shape would have to say to give the same arguments. */
static Strings dynamic_shapes(const Contestant *kernel)
{
    Strings shapes = {0};
    Values parameters = op_body(kernel->function)->arguments;
    for (int i = 0; i < parameters.count; i++)
        if (!has_static_shape(parameters.at[i]->type))
            PUSH(shapes, shape_text(array_sizes(kernel->inputs.at[i])));
    return shapes;
}

static void print_entry(Text *out, const Entry *entry)
{
    const Contestant *kernel = &entry->kernel;
    double gflops = per_nanosecond(kernel->work.flops, kernel);
    text_printf(out, "%s @%s: %s, %s%.4g GFLOP/s, %.4g GB/s", entry->file,
                symbol_name(kernel->function), duration_text(kernel->best.seconds),
                kernel->work.is_estimate ? "about " : "", gflops,
                per_nanosecond(kernel->bytes, kernel));
    if (entry->peak)
        text_printf(out, ", %.1f%% of peak (%.4g GFLOP/s, %s %s)",
                    100 * gflops / peak_gflops(entry), peak_gflops(entry), entry->target->name,
                    type_text(entry->peak->work.element));
    if (threads_of(entry) > 1)
        text_printf(out, ", %d threads", (int)threads_of(entry));
    text_char(out, '\n');
}

static void print_json_entry(Text *out, const Entry *entry)
{
    const Contestant *kernel = &entry->kernel;
    double gflops = per_nanosecond(kernel->work.flops, kernel);
    text_printf(out, "{\"file\": %s, \"function\": %s, \"target\": %s, \"element\": %s, ",
                json_string(entry->file), json_string(symbol_name(kernel->function)),
                json_string(entry->target->name),
                kernel->work.element ? json_string(type_text(kernel->work.element)) : "null");
    Strings shapes = dynamic_shapes(kernel);
    text_add(out, "\"shapes\": [");
    for (int i = 0; i < shapes.count; i++)
        text_printf(out, "%s\"%s\"", i ? ", " : "", shapes.at[i]);
    text_printf(out,
                "], \"threads\": %d, \"seconds\": %.6g, \"slowest_round_seconds\": %.6g, "
                "\"flops\": %.0f, \"flops_estimated\": %s, \"bytes\": %.0f, \"gflops\": %.6g, "
                "\"bytes_per_second\": %.6g, ",
                (int)threads_of(entry), kernel->best.seconds, kernel->slowest, kernel->work.flops,
                kernel->work.is_estimate ? "true" : "false", kernel->bytes, gflops,
                kernel->bytes / kernel->best.seconds);
    if (entry->peak)
        text_printf(out, "\"peak_gflops\": %.6g, \"peak_share\": %.6g}", peak_gflops(entry),
                    gflops / peak_gflops(entry));
    else
        text_add(out, "\"peak_gflops\": null, \"peak_share\": null}");
}

static void print_comparison(Text *out, const Entry *baseline, const Entry *file, bool as_json)
{
    const Contestant *a = &baseline->kernel, *b = &file->kernel;
    double speedup = a->best.seconds / b->best.seconds;
    bool overlap = a->best.seconds <= b->slowest && b->best.seconds <= a->slowest;
    if (!as_json) {
        print_entry(out, baseline);
        print_entry(out, file);
        text_printf(out, "%s is %.3gx as fast as %s%s\n", file->file, speedup, baseline->file,
                    overlap ? ", but their rounds overlap" : "");
        return;
    }
    text_add(out, "{\"baseline\": ");
    print_json_entry(out, baseline);
    text_add(out, ",\n \"candidate\": ");
    print_json_entry(out, file);
    text_printf(out, ",\n \"speedup\": %.6g, \"rounds_overlap\": %s}\n", speedup,
                overlap ? "true" : "false");
}

static bool enter(Entries *entries, Op *module, const Source *source, const BenchOptions *options,
                  Diagnostic *error)
{
    PUSH(*entries, (Entry){.file = source->name, .target = module_target(module, error)});
    Entry *entry = &LAST(*entries), *first = &entries->at[0];
    Op *function = entry->target ? find_entry(module, options->entry, error) : NULL;
    Map demands = find_demands(module);
    /* Default sizes come from a function's ops, which a transformation may have replaced. */
    InputOptions inputs = *given_inputs();
    if (entry != first && !inputs.shape.count && !inputs.input.count && function &&
        function_signature(function) == function_signature(first->kernel.function))
        inputs.shape = dynamic_shapes(&first->kernel);
    if (!function || !make_inputs(function, &inputs, &demands, &entry->kernel.inputs, error) ||
        !enter_contestant(&entry->kernel, function, entry->kernel.inputs, options->runner, error))
        return false;
    Type *element = entry->kernel.work.element;
    if (options->no_peak || !element)
        return true;
    if (first->peak && first->target->name == entry->target->name &&
        first->kernel.work.element == element) {
        entry->peak = first->peak;
        return true;
    }
    entry->peak = NEW(Contestant);
    return enter_peak(entry->peak, module, element, options->runner, error);
}

/* Taking turns, all see the same clock speeds and the same neighbours. */
static bool time_rounds(Entries entries, const BenchOptions *options, Diagnostic *error)
{
    for (int64_t round = 0; round < options->rounds; round++) {
        for (int i = 0; i < entries.count; i++) {
            Entry *entry = &entries.at[i];
            if (!time_contestant(&entry->kernel, (double)options->round_ms * 1e-3, error) ||
                (entry->peak && !time_contestant(entry->peak, PEAK_SECONDS, error)))
                return false;
        }
    }
    return true;
}

static bool enter_baseline(Entries *entries, const Job *job, const BenchOptions *options,
                           Diagnostic *error)
{
    const Source *source;
    Op *module = load_module(job->operand, &source, error);
    return module && apply_context_options(job->context_options, module, error) &&
           enter(entries, module, source, options, error);
}

/* Two forms of one function are rated by the same work, so that padding earns nothing. */
static void rate_alike(Contestant *a, Contestant *b)
{
    if (symbol_name(a->function) == symbol_name(b->function) && a->bytes == b->bytes &&
        !a->work.is_estimate && !b->work.is_estimate)
        a->work.flops = b->work.flops = fmin(a->work.flops, b->work.flops);
}

static void print_report(Text *out, Entries entries, bool as_json)
{
    if (entries.count == 2) {
        rate_alike(&entries.at[0].kernel, &entries.at[1].kernel);
        print_comparison(out, &entries.at[0], &entries.at[1], as_json);
    } else if (as_json) {
        print_json_entry(out, &entries.at[0]);
        text_char(out, '\n');
    } else {
        print_entry(out, &entries.at[0]);
    }
}

static bool bench(Job *job, void *values, Diagnostic *error)
{
    const BenchOptions *options = values;
    Entries entries = {0};
    bool is_timed = (!job->operand || enter_baseline(&entries, job, options, error)) &&
                    enter(&entries, job->module, job->source, options, error) &&
                    time_rounds(entries, options, error);
    if (is_timed)
        print_report(&job->output, entries, options->json);
    for (int i = 0; i < entries.count; i++) {
        release_arrays(entries.at[i].kernel.inputs);
        if (entries.at[i].peak && (!i || entries.at[i].peak != entries.at[0].peak))
            release_arrays(entries.at[i].peak->inputs);
    }
    return is_timed;
}

static bool check_bench(void *values, Diagnostic *error)
{
    const BenchOptions *options = values;
    return options->rounds > 0 || fail(error, NULL, "--rounds takes a number from 1");
}

int bench_main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-bench",
        .summary = "compile FILE as it is and time it, in turns with BASELINE if that is given",
        .operand = "BASELINE",
        .is_operand_optional = true,
        .options = bench_options,
        .options_size = sizeof(BenchOptions),
        .check = check_bench,
        .run = bench,
    };
    return main_with_inputs(program, argc, argv);
}
