/* Runs functions as C: through the emitter, a generated driver and the user's compiler. */
#pragma once

#include "run/driver.h"

typedef struct Executable Executable;

typedef struct {
    bool is_timed;      /* it is for `time_executable`, and has OpenMP if it has parallel loops */
    const char *runner; /* the command that runs it, or NULL */
    double timeout;     /* the seconds after which `run_executable` gives up; 0 for no limit */
} NativeOptions;

/* Builds `functions`, which are in `module`, and leaves the module as it is. NULL on failure. */
Executable *build_executable(const Op *module, Ops functions, NativeOptions options,
                             Diagnostic *error);
/* The same in two steps. The second only writes files, and takes any form of the functions. */
Executable *new_executable(Ops functions, NativeOptions options, Diagnostic *error);
bool compile_executable(const Executable *executable, const Op *module, Ops functions,
                        Diagnostic *error);
/* Frees the disk space early. */
void discard_executable(const Executable *executable);
/* Gives `out` what tells this C compiler and its flags from others. */
bool describe_compiler(Text *out, Diagnostic *error);

/* Calls function `index` of those that were built. Only success fills `outcome`. */
bool run_executable(const Executable *executable, int index, Arrays arguments, Outcome *outcome,
                    Diagnostic *error);

/* In seconds. */
typedef struct {
    double timed; /* spent on calls after the first, of which there is at least one */
    double most;  /* after which the run has hung; 0 for no limit */
} TimeLimits;

/* Calls the first function again and again. `outcome` is that of the first call. */
bool time_executable(const Executable *executable, Arrays arguments, TimeLimits limits,
                     Outcome *outcome, Timing *timing, Diagnostic *error);
