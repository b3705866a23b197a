/* The automatic scheduler. It has no private powers: it only writes steps, and runs them. */
#pragma once

#include "schedule/schedule.h"

/*
 * Plans each step from what those before it made of the module, which therefore ends up
 * transformed. `yaml` gets the schedule's text, and `schedule` the steps that it reads as.
 */
bool plan_and_run(Op *module, int64_t threads, Text *yaml, Schedule *schedule, Diagnostic *error);
