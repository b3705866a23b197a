/* What the parts of the planner share: they run each step as they write it down. */
#pragma once

#include "schedule/plan.h"
#include "target/cost.h"

typedef struct {
    Op *module;
    Text *yaml;
    Schedule *schedule;
    Diagnostic *error;
    int64_t threads;
    bool has_applied;  /* the last steps changed something */
    bool has_winograd; /* the plan has made Winograd transforms, and the input had none */
} Planner;

/* Steps that are not `always` wanted are left out of the schedule if they find nothing to do. */
bool add_steps(Planner *self, const char *text, bool always);

typedef struct {
    Op *op;
    int64_t position; /* among the ops of its name */
} Candidate;
typedef VEC(Candidate) Candidates;

Candidates structured_ops(Op *module);
/* The keys with which a step names the op. */
const char *match_for(Candidate candidate);
/* The step that tiles the ops that `match` names. `lane_dim` may be -1. */
void write_level(Text *yaml, const char *match, Level level, int lane_dim, const char *tag);

/* The steps on the whole graph, which come before any tiling. */
bool add_graph_steps(Planner *self);
