/* A step is a filter without its main: an option table and what to do to each selected op. */
#pragma once

#include "support/options.h"
#include "target/target.h"

/* What every transformation may ask about its surroundings. */
typedef struct {
    const Target *target;
    FpMode fp;
    bool is_explicit; /* the user named the ops, so a misfit is an error and not a note */
    bool is_literal;  /* a script may look for each op that it asks for, so none is folded away */
    Map *shared;      /* what the ops of one step may reuse of each other's work, or NULL */
} Context;

/* An OPTION_MATCHER: a nested map of the keys that choose ops, as in `into: {tag: rows}`. */
typedef struct {
    const Yaml *keys; /* NULL if the option is not given */
    Ops ops; /* what the driver found before the step's first edit: at least one, in text order */
} Matcher;

/* One thing that a step can do. */
typedef struct {
    const char *name; /* the value of `do` that picks it */
    /* The keys of the options that it reads: "dim! at!". It needs each with !, and one with |. */
    const char *takes;
    /* The ops that `apply` is offered when the user names none. NULL offers whole functions. */
    bool (*wants)(const Context *context, Op *op, const void *options);
    /*
     * Optional. Sees all the selected ops first, and may refuse them or put others in their place,
     * those of one function together. Ops that the user named get `set-tag`, not their stand-ins.
     */
    bool (*prepare)(const Context *context, Ops *ops, const void *options, Diagnostic *why);
    /*
     * Refuses, with the reason, before its first edit. The op already has its `set-tag`.
     * NULL for a row that only lists the ops: a filter prints them, and a schedule notes them.
     */
    bool (*apply)(const Context *context, Op *op, const void *options, Diagnostic *why);
    /* Do not `simplify` the functions that it changed. */
    bool skips_cleanup;
    /* Offer the ops from the last back, so that each comes before its producers. */
    bool last_first;
    /* Optional. For work on all that `apply` accepted at once; a failure ends the step. */
    bool (*finish)(const Context *context, Op *module, const void *options, Diagnostic *error);
} Row;

typedef struct {
    const char *name, *summary;
    const Option *options; /* all but `do`; may be NULL */
    size_t options_size;
    /* Ended by {0}. Without `do`, the first that takes the given options and needs no other. */
    const Row *rows;
    /* Optional. Rejects options that contradict each other, before any op is touched. */
    bool (*check)(const void *options, Diagnostic *error);
} Step;

/* The `wants` of a row for any structured op. */
bool wants_structured(const Context *context, Op *op, const void *options);
/* The same for each function with a body, where a row also takes the ops that the user names. */
bool wants_function(const Context *context, Op *op, const void *options);
/* Refuses any other op. */
bool expect_structured(const Op *op, Diagnostic *why);

/* Records why `op` is left alone and returns false. */
#define refuse(why, op, ...) fail(why, (op)->location, __VA_ARGS__)

#define STEP(name) extern const Step name##_step;
#include "transform/steps.def"
#undef STEP
