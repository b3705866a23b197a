/* ir-compile's --check and --dump: a schedule run with a look at the module after each step. */
#pragma once

#include "cli/run_main.h"
#include "schedule/schedule.h"

typedef struct {
    bool check;
    const char *dump; /* a folder, or NULL */
} StageOptions;

extern const Option stage_options[];

/* Like `run_schedule`. What was dumped before a failure stays. */
bool run_in_stages(const Job *job, Schedule schedule, Op *module, StageOptions options,
                   Diagnostic *error);
