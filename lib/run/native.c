#include "run/native.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "emit/emit.h"
#include "emit/signature.h"
#include "emit/weights.h"
#include "ir/syntax.h"
#include "run/functions.h"
#include "run/process.h"
#include "run/remote.h"

struct Executable {
    Ops functions;
    NativeOptions options;
    const char *kernel_path, *driver_path;
    RunFiles files;
};

/* The shell splits the variables into words, as make would; the paths stay whole arguments. */
static const char compile_command[] = "exec ${CC:-cc} -O2 %s $CFLAGS \"$@\" $LDFLAGS $LDLIBS -lm";
static const char version_command[] =
    "echo \"$CC|$CFLAGS|$LDFLAGS|$LDLIBS\"; exec ${CC:-cc} --version";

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

static bool write_sources(const Executable *executable, const Op *module, Ops functions,
                          bool *has_threads, Diagnostic *error)
{
    Strings c_names = {0};
    Types signatures = {0};
    for (int i = 0; i < functions.count; i++)
        PUSH(signatures, function_signature(functions.at[i]));
    Op *exported = module_exporting(module, functions, &c_names);
    Text kernel = {0}, header = {0}, driver = {0};
    Pieces weights = {0};
    EmitOptions options = {.weights = has_many_constants(module) ? &weights : NULL};
    bool is_written = emit_c(exported, &options, &kernel, &header, error);
    if (is_written) {
        *has_threads = strstr(kernel.bytes, "#pragma omp") != NULL;
        write_driver(&driver, c_names, signatures,
                     (DriverOptions){options.weights != NULL,
                                     executable->options.is_timed ? header.bytes : NULL});
        is_written = write_file(executable->kernel_path, &kernel, error) &&
                     write_file(executable->driver_path, &driver, error) &&
                     write_pieces(executable->files.weights, weights, error);
    }
    text_free(&kernel);
    text_free(&header);
    text_free(&driver);
    return is_written;
}

Executable *new_executable(Ops functions, NativeOptions options, Diagnostic *error)
{
    Executable *executable = NEW(Executable);
    *executable = (Executable){.functions = functions, .options = options};
    executable->files.program = temporary_path("program", error);
    if (!executable->files.program)
        return NULL;
    executable->kernel_path = temporary_path("kernel.c", error);
    executable->driver_path = temporary_path("driver.c", error);
    executable->files.input = temporary_path("arguments", error);
    executable->files.weights = temporary_path("weights", error);
    executable->files.output = temporary_path("results", error);
    executable->files.printed = temporary_path("printed", error);
    return executable;
}

bool compile_executable(const Executable *executable, const Op *module, Ops functions,
                        Diagnostic *error)
{
    bool has_threads = false;
    if (!write_sources(executable, module, functions, &has_threads, error))
        return false;
    has_threads &= executable->options.is_timed;
    const char *ending = run_process(LIST(Strings, const char *, "/bin/sh", "-c",
                                          formatted(compile_command, has_threads ? "-fopenmp" : ""),
                                          "sh", "-o", executable->files.program,
                                          executable->kernel_path, executable->driver_path),
                                     (ProcessOptions){0});
    remove(executable->kernel_path);
    return !ending ||
           fail(error, NULL,
                "the C compiler %s; check CC and CFLAGS, and LDLIBS for external functions%s",
                ending, has_threads ? "; if it has no OpenMP, put -fno-openmp in CFLAGS" : "");
}

Executable *build_executable(const Op *module, Ops functions, NativeOptions options,
                             Diagnostic *error)
{
    Executable *executable = new_executable(functions, options, error);
    return executable && compile_executable(executable, module, functions, error) ? executable
                                                                                  : NULL;
}

void discard_executable(const Executable *executable)
{
    remove(executable->files.program);
    remove(executable->files.weights);
}

bool describe_compiler(Text *out, Diagnostic *error)
{
    const char *path = temporary_path("version", error);
    if (!path)
        return false;
    const char *ending = run_process(LIST(Strings, const char *, "/bin/sh", "-c", version_command),
                                     (ProcessOptions){.output = path});
    return ending
               ? fail(error, NULL, "asked for its --version, the C compiler %s; check CC", ending)
               : read_file(path, out, error);
}

/* One run of the program. `timing` is NULL unless it is timed. */
typedef struct {
    int index;
    Arrays arguments;
    TimeLimits limits;
    Timing *timing;
} Call;

static bool make_call(const Executable *executable, Call call, Outcome *outcome, Text *file,
                      Diagnostic *error)
{
    const Op *function = executable->functions.at[call.index];
    RunFiles files = executable->files;
    encode_arguments(file, function_signature(function), call.arguments);
    if (!write_file(files.input, file, error))
        return false;
    text_free(file);
    const char *problem = run_through(
        executable->options.runner, files,
        LIST(Strings, const char *, formatted("%d", call.index), formatted("%f", call.limits.timed),
             formatted("%.0f", call.limits.most > 0 ? ceil(call.limits.most) + 1 : 0)),
        call.limits.most);
    if (!problem && !read_file(files.output, file, error))
        problem = "ended the program instead of returning";
    if (!problem)
        problem = decode_outcome(file, function_signature(function), call.arguments, outcome,
                                 call.timing);
    if (problem)
        return fail(
            error, function->location, "compiled, @%s %s; %s", symbol_name(function), problem,
            executable->options.runner ? "check the runner, and that it can run what CC builds"
                                       : "the interpreter can tell where a program goes wrong");
    return read_file(files.printed, &outcome->printed.text, error);
}

static bool run_call(const Executable *executable, Call call, Outcome *outcome, Diagnostic *error)
{
    Text file = {0};
    *outcome = (Outcome){0};
    bool has_returned = make_call(executable, call, outcome, &file, error);
    text_free(&file);
    remove(executable->files.input);
    remove(executable->files.output);
    if (!has_returned)
        outcome_free(outcome);
    return has_returned;
}

bool run_executable(const Executable *executable, int index, Arrays arguments, Outcome *outcome,
                    Diagnostic *error)
{
    return run_call(executable,
                    (Call){index, arguments, {.most = executable->options.timeout}, NULL}, outcome,
                    error);
}

bool time_executable(const Executable *executable, Arrays arguments, TimeLimits limits,
                     Outcome *outcome, Timing *timing, Diagnostic *error)
{
    return run_call(executable, (Call){0, arguments, limits, timing}, outcome, error);
}
