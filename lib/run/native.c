#include "run/native.h"

#include <stdio.h>

#include "emit/emit.h"
#include "emit/signature.h"
#include "emit/weights.h"
#include "ir/syntax.h"
#include "run/driver.h"
#include "run/functions.h"
#include "run/process.h"

struct Executable {
    Ops functions;
    const char *path, *input_path, *output_path, *printed_path;
};

/* The shell splits the variables into words, as make would; the paths stay whole arguments. */
static const char compile_command[] = "exec ${CC:-cc} -O2 $CFLAGS \"$@\" $LDFLAGS $LDLIBS -lm";
static const char run_command[] = "exec $RUNNER \"$@\"";

static void redirect_calls(Op *module, const Map *new_names)
{
    Map symbols = {0};
    Ops calls = ops_of_kind(module, FUNC_CALL);
    for (int i = 0; i < calls.count; i++) {
        Op *callee = lookup_symbol(&symbols, calls.at[i], op_attr(calls.at[i], "callee"));
        if (map_get(new_names, callee))
            set_attr(calls.at[i], "callee", symbol_attr(map_get(new_names, callee)));
    }
}

/* A copy in which just `functions` are public, under names that are not `main` and cannot clash.
 */
static Op *module_exporting(const Op *module, Ops functions, Strings *c_names)
{
    Op *copy = clone_module(module);
    Ops originals = defined_functions(module), copies = defined_functions(copy);
    Map names = {0}, new_names = {0};
    for (int i = 0; i < functions.count; i++) {
        const char *name = formatted("entry%d_%s", i, symbol_name(functions.at[i]));
        map_put(&names, functions.at[i], name);
        PUSH(*c_names, public_c_name(name, function_signature(functions.at[i]), NULL));
    }
    for (int i = 0; i < copies.count; i++)
        map_put(&new_names, copies.at[i], map_get(&names, originals.at[i]));
    redirect_calls(copy, &new_names);
    for (int i = 0; i < copies.count; i++) {
        const char *name = map_get(&new_names, copies.at[i]);
        set_attr(copies.at[i], "sym_visibility", name ? NULL : string_attr("private"));
        if (name)
            set_attr(copies.at[i], "sym_name", string_attr(name));
    }
    normalize_module(copy);
    return copy;
}

/* As text they would take the C compiler longer than the code does. */
static bool has_many_constants(const Op *module)
{
    enum { MOST_BYTES_AS_TEXT = 16 << 10 };
    Ops ops = ops_within(module);
    size_t bytes = 0;
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; ops.at[i]->attrs && j < ops.at[i]->attrs->count; j++)
            bytes += weight_bytes(ops.at[i]->attrs->entries[j].value);
    return bytes > MOST_BYTES_AS_TEXT;
}

static bool write_sources(const Op *module, Ops functions, const char *kernel_path,
                          const char *driver_path, Diagnostic *error)
{
    Strings c_names = {0};
    Types signatures = {0};
    for (int i = 0; i < functions.count; i++)
        PUSH(signatures, function_signature(functions.at[i]));
    Op *exported = module_exporting(module, functions, &c_names);
    Text kernel = {0}, driver = {0}, weights = {0};
    const char *weights_path = has_many_constants(module) ? temporary_path("weights", error) : NULL;
    EmitOptions options = {.weights = weights_path ? &weights : NULL};
    bool is_written = emit_c(exported, &options, &kernel, NULL, error) &&
                      (!weights_path || write_file(weights_path, &weights, error));
    if (is_written) {
        write_driver(&driver, c_names, signatures, weights_path);
        is_written =
            write_file(kernel_path, &kernel, error) && write_file(driver_path, &driver, error);
    }
    text_free(&kernel);
    text_free(&driver);
    text_free(&weights);
    return is_written;
}

Executable *build_executable(const Op *module, Ops functions, Diagnostic *error)
{
    const char *path = temporary_path("program", error);
    if (!path)
        return NULL;
    const char *kernel_path = temporary_path("kernel.c", error);
    const char *driver_path = temporary_path("driver.c", error);
    if (!write_sources(module, functions, kernel_path, driver_path, error))
        return NULL;
    const char *ending = run_process(LIST(Strings, const char *, "/bin/sh", "-c", compile_command,
                                          "sh", "-o", path, kernel_path, driver_path),
                                     NULL);
    if (ending) {
        fail(error, NULL,
             "the C compiler %s; check CC and CFLAGS, and LDLIBS for external functions", ending);
        return NULL;
    }
    Executable *executable = NEW(Executable);
    executable->functions = functions;
    executable->path = path;
    executable->input_path = temporary_path("arguments", error);
    executable->output_path = temporary_path("results", error);
    executable->printed_path = temporary_path("printed", error);
    return executable;
}

static bool call(const Executable *executable, int index, Arrays arguments, Outcome *outcome,
                 Text *file, Diagnostic *error)
{
    const Op *function = executable->functions.at[index];
    encode_arguments(file, function_signature(function), arguments);
    if (!write_file(executable->input_path, file, error))
        return false;
    text_free(file);
    remove(executable->output_path);
    const char *problem = run_process(LIST(Strings, const char *, "/bin/sh", "-c", run_command,
                                           "sh", executable->path, formatted("%d", index),
                                           executable->input_path, executable->output_path),
                                      executable->printed_path);
    if (!problem && !read_file(executable->output_path, file, error))
        problem = "ended the program instead of returning";
    if (!problem)
        problem = decode_outcome(file, function_signature(function), arguments, outcome);
    if (problem)
        return fail(error, function->location,
                    "compiled, @%s %s; the interpreter can tell where a program goes wrong",
                    symbol_name(function), problem);
    return read_file(executable->printed_path, &outcome->printed.text, error);
}

bool run_executable(const Executable *executable, int index, Arrays arguments, Outcome *outcome,
                    Diagnostic *error)
{
    Text file = {0};
    *outcome = (Outcome){0};
    bool has_returned = call(executable, index, arguments, outcome, &file, error);
    text_free(&file);
    if (!has_returned)
        outcome_free(outcome);
    return has_returned;
}
