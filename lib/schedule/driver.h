/* Runs one step on a module. Filters and schedules both come through here. */
#pragma once

#include "schedule/context.h"
#include "schedule/match.h"
#include "schedule/rows.h"

/* A step and the values of its options. */
typedef struct {
    const Step *step;
    void *options;
    Match *match;
    const Row *row;   /* filled by `check_step` */
    bool has_applied; /* to some op; set by `run_step` */
} StepCall;

/* Everything that can be checked without the IR. */
bool check_step(StepCall *call, Diagnostic *error);
/* Leaves the module normalized and verified. An error may have no location. */
bool run_step(StepCall *call, Op *module, Diagnostic *error);
/* For a row without `apply`: prints the selected ops to `listing`, unless that is NULL. */
bool list_step(const StepCall *call, Op *module, Text *listing, Diagnostic *error);
