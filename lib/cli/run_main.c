/* ir-run: calls one function, and prints or saves what it gives. */
#include "cli/run_main.h"

#include "ir/syntax.h"
#include "run/demands.h"
#include "run/functions.h"
#include "run/inputs.h"
#include "run/interpret.h"
#include "run/native.h"
#include "run/npy.h"

typedef struct {
    const char *entry;
    bool native;
    Strings output;
} RunOptions;

static const Option run_options[] = {
    OPTION(RunOptions, entry, STRING, "the function to call; default @main or the only public one",
           .value_name = "NAME"),
    OPTION(RunOptions, native, FLAG, "compile with $CC and $CFLAGS instead of interpreting"),
    OPTION(RunOptions, output, PATHS, "save each result, then each written memref, as .npy",
           .value_name = "FILE"),
    {0},
};

typedef struct {
    const char *label;
    const Array *array;
} Product;
typedef VEC(Product) Products;

/* The results, then the memref arguments that the call changed, or all of them. */
static Products products_of(Arrays inputs, const Outcome *outcome, bool with_unchanged)
{
    Products products = {0};
    for (int i = 0; i < outcome->results.count; i++)
        PUSH(products, (Product){formatted("result %d", i), outcome->results.at[i]});
    for (int i = 0; i < inputs.count; i++)
        if (outcome->arguments.at[i] &&
            (with_unchanged || outcome_changed(outcome, i, inputs.at[i])))
            PUSH(products, (Product){formatted("argument %d", i), outcome->arguments.at[i]});
    return products;
}

static bool save_products(Job *job, Strings paths, const Op *function, Arrays inputs,
                          const Outcome *outcome, Diagnostic *error)
{
    Products products = products_of(inputs, outcome, true);
    if (products.count != paths.count)
        products = products_of(inputs, outcome, false);
    if (products.count != paths.count && outcome->results.count != paths.count)
        return fail(error, function->location,
                    "--output names %d files, but @%s has %d results and changed %d memrefs; "
                    "give a file for each",
                    paths.count, symbol_name(function), outcome->results.count,
                    products.count - outcome->results.count);
    for (int i = 0; i < paths.count; i++) {
        Text *file = NEW(Text);
        write_npy(file, products.at[i].array);
        PUSH(job->files, (Output){paths.at[i], .text = file});
    }
    return true;
}

/* Names and layouts are left out, since a transformation may change them. */
static void print_products(Text *out, Products products)
{
    if (products.count && out->length && out->bytes[out->length - 1] != '\n')
        text_char(out, '\n');
    for (int i = 0; i < products.count; i++) {
        const Array *array = products.at[i].array;
        text_printf(out, "%s: %s%s%s =%c", products.at[i].label,
                    array->rank ? shape_text(array_sizes(array)) : "", array->rank ? "x" : "",
                    type_text(array->element), array->rank ? '\n' : ' ');
        write_exact_array(out, array);
        text_char(out, '\n');
    }
}

/* A whole program, as MLIR's runner would run it: what it prints is all that it has to say. */
static bool speaks_for_itself(const Op *function, const Outcome *outcome)
{
    Type *signature = function_signature(function);
    bool gives_status = signature->num_results == 1 && is_scalar(function_results(signature).at[0]);
    return !signature->num_inputs && (outcome->printed.text.length || gives_status);
}

static bool execute(const Job *job, const RunOptions *options, Op *function, Arrays inputs,
                    Outcome *outcome, Diagnostic *error)
{
    note(function->location, "%s @%s", options->native ? "compiling" : "interpreting",
         symbol_name(function));
    if (!options->native)
        return interpret(function, inputs, (InterpretOptions){.vscale = given_inputs()->vscale},
                         outcome, error) == RUN_FINISHED;
    Ops functions = {0};
    PUSH(functions, function);
    const Executable *executable =
        build_executable(job->module, functions, (NativeOptions){0}, error);
    return executable && run_executable(executable, 0, inputs, outcome, error);
}

static bool report(Job *job, const RunOptions *options, const Op *function, Arrays inputs,
                   const Outcome *outcome, Diagnostic *error)
{
    if (outcome->printed.text.length)
        text_bytes(&job->output, outcome->printed.text.bytes, outcome->printed.text.length);
    if (options->output.count)
        return save_products(job, options->output, function, inputs, outcome, error);
    if (!speaks_for_itself(function, outcome))
        print_products(&job->output, products_of(inputs, outcome, false));
    return true;
}

static bool run(Job *job, void *values, Diagnostic *error)
{
    const RunOptions *options = values;
    Op *function = find_entry(job->module, options->entry, error);
    if (!function)
        return false;
    Map demands = op_body(function)->arguments.count ? find_demands(job->module) : (Map){0};
    Arrays inputs = {0};
    Outcome outcome = {0};
    bool has_run = make_inputs(function, given_inputs(), &demands, &inputs, error) &&
                   execute(job, options, function, inputs, &outcome, error) &&
                   report(job, options, function, inputs, &outcome, error);
    outcome_free(&outcome);
    release_arrays(inputs);
    return has_run;
}

int run_main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-run",
        .summary = "run a function, interpreted or compiled",
        .options = run_options,
        .options_size = sizeof(RunOptions),
        .run = run,
    };
    return main_with_inputs(program, argc, argv);
}
