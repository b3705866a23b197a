/* A schedule: a YAML list of steps, each a filter's name without `ir-` and its options. */
#pragma once

#include "schedule/driver.h"

typedef struct {
    StepCall call;
    const ContextOptions *context_options;
    OptionGroups groups;
    const Yaml *options; /* as written */
    Location location;
} ScheduledStep;
typedef VEC(ScheduledStep) Schedule;

/* Checks every step, so that a mistake in the last is found before the first has run. */
bool read_schedule(const Yaml *list, Schedule *schedule, Diagnostic *error);
bool run_scheduled_step(Schedule schedule, int index, Op *module, Diagnostic *error);
bool run_schedule(Schedule schedule, Op *module, Diagnostic *error);
