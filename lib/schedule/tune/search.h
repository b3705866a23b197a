/* The tuner: climbs from the planner's schedule to faster ones, by measuring. */
#pragma once

#include "run/inputs.h"
#include "schedule/tune/variant.h"

typedef struct {
    const char *yaml;                /* the best schedule so far; at first the planner's */
    double seconds, planned_seconds; /* of a call; 0 until they are measured */
    int tried, failed, wrong;        /* candidates; the wrong ones are not among the failed */
    double elapsed;
} Tuning;

typedef struct {
    double budget;  /* seconds */
    double timeout; /* for one run, or 0 to go by the planner's */
    int64_t trials; /* the most candidates */
    const char *runner;
    void (*show_progress)(const Tuning *tuning);
    void (*warn)(const Diagnostic *warning);
} SearchOptions;

/* Fails only if the planner's own schedule does. An interruption ends it early, with success. */
bool search_space(const Space *space, Op *function, const InputOptions *inputs,
                  SearchOptions options, Tuning *tuning, Diagnostic *error);
