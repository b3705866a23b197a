/* A step is a filter without its main: an option table and what to do to each selected op. */
#pragma once

#include "support/options.h"
#include "target/target.h"

/* What every transformation may ask about its surroundings. */
typedef struct {
    const Target *target;
    FpMode fp;
    bool is_explicit; /* the user named the ops, so a misfit is an error and not a note */
    Map *shared;      /* what the ops of one step may reuse of each other's work, or NULL */
} Context;

typedef struct {
    const char *name, *summary;
    const Option *options;
    size_t options_size;

    /* Optional. Rejects options that contradict each other, before any op is touched. */
    bool (*check)(const void *options, Diagnostic *error);
    /* The ops that `apply` is offered when the user names none. NULL offers whole functions. */
    bool (*wants)(const Context *context, Op *op, const void *options);
    /* Refuses, with the reason, before its first edit. The op already has its `set-tag`. */
    bool (*apply)(const Context *context, Op *op, const void *options, Diagnostic *why);
    /* Do not `simplify` the functions that the step changed. */
    bool skips_cleanup;
} Step;

/* Records why `op` is left alone and returns false. */
#define refuse(why, op, ...) fail(why, (op)->location, __VA_ARGS__)

#define STEP(name) extern const Step name##_step;
#include "transform/steps.def"
#undef STEP
