/* The main that all programs share: options, input, output, errors and the exit status. */
#pragma once

#include "cli/output.h"
#include "schedule/context.h"

#define IR_VERSION "0.1.0"

/* One run of a program. */
typedef struct {
    const char *operand;    /* the argument before FILE, if the program takes one */
    const char *input_path; /* FILE, or NULL for standard input */
    const Source *source;
    Op *module; /* read from it, with --target and --fp recorded if they were given */
    const ContextOptions *context_options;
    Text output;   /* goes to -o or standard output if the run succeeds */
    Outputs files; /* further results: all are written, or none */
} Job;

typedef struct {
    const char *name, *summary;
    const char *operand; /* what the usage line calls a required argument before FILE, or NULL */
    bool is_operand_optional; /* a lone argument is then FILE */
    const Option *options;
    size_t options_size;
    /* Optional. More options, which `check` and `run` find where these groups point. */
    OptionGroups groups;
    /* Optional. The option that a -c file sets when it holds a list and not a map. */
    const char *list_option;
    /* Optional. Rejects bad options before the input is read. */
    bool (*check)(void *options, Diagnostic *error);
    /* Optional. Adds to --help, after the options. */
    void (*help)(Text *out);
    bool (*run)(Job *job, void *options, Diagnostic *error);
} Program;

/* Returns the exit status: 0, 1 for bad input or a refusal, 2 for bad usage. */
int program_main(const Program *program, int argc, char **argv);

/* On standard error, with or without -v. */
void report_warning(const Diagnostic *diagnostic);

/* Reads the IR in `path` (NULL or "-" for standard input) as FILE is read. NULL on failure. */
Op *load_module(const char *path, const Source **source, Diagnostic *error);
