/* The schedules that the tuner searches: the planner's, with other choices for some of its ops. */
#pragma once

#include "schedule/plan.h"
#include "target/cost.h"

/* An op that the plan tiles or vectorizes, with any copies of it that earlier steps made. */
typedef struct {
    int step;           /* of the plan: the first that cuts it */
    const void *key;    /* interned; the same in every variant */
    Ints extents;       /* as the cost model takes them to be */
    LoopSet sequential; /* its reductions */
    Ints packable;      /* the inputs that could be packed */
    VectorPlan vectors; /* the model's */
    TilePlan tiles;     /* the model's, with an empty level of blocks if it has none */
    bool is_row_block;  /* its one level is shared by a chain of ops */
    double weight;      /* the points that it computes in one call */
} Site;

typedef struct {
    const Target *target;
    const char *function; /* the only one that may change, or NULL */
    const char *yaml;     /* the planner's schedule */
    Schedule plan;
    VEC(Site) sites;
} Space;

typedef struct {
    bool is_changed; /* else the site gets the plan's own steps */
    TilePlan tiles;
    int lane_loop;
    uint64_t packed; /* a bit per input that is packed whatever the model says */
} Choice;

typedef struct {
    VEC(Choice) choices; /* per site */
    bool skips_packing;  /* the model's, that is */
    int64_t unroll;      /* of the innermost loops; 0 for none */
    int64_t prefetch;    /* trips ahead; 0 for none */
} Variant;

/* Plans `function`'s module, which is left as it is, and finds what could be done otherwise. */
bool survey_space(Space *space, Op *function, int64_t threads, Diagnostic *error);
/* Transforms the module, and gives `yaml` the steps that did it. */
bool run_variant(const Space *space, const Variant *variant, Op *module, Text *yaml,
                 Diagnostic *error);

/* moves.c */

Variant planned_variant(const Space *space);
/* A copy that differs in a choice or a few, at random; now and then in none. */
Variant neighbour_of(const Space *space, const Variant *variant, uint64_t *random);
/* Interned, and equal only for equal variants. */
const char *variant_text(const Variant *variant);
