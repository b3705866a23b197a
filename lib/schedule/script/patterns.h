/* Rewrites that are tried on every op that they fit: the pattern sets, and the passes. */
#pragma once

#include "schedule/script/binding.h"
#include "transform/lower_vector/stages/stages.h"

/* One of `stage`, `rewrite` and `on_function` is set. */
typedef struct {
    const Stage *stage;
    /* True if it changed something. */
    bool (*rewrite)(const Context *context, Op *op, Diagnostic *why);
    void (*on_function)(const Context *context, Op *function);
    bool (*is_for)(Op *op); /* optional; narrows the ops of the first two */
} Pattern;

/* A list that ends in {0}. */
#define PATTERNS(...) ((const Pattern[]){__VA_ARGS__, {0}})

typedef struct {
    const Pattern *pattern;
    Strategies how;
} PatternUse;
typedef VEC(PatternUse) PatternUses;

/* Adds each of a list, with the options in the attributes of `op`. */
void add_patterns(PatternUses *uses, const Pattern *list, const ScriptOp *op);
/* Those of an op of apply_patterns, named without "transform.apply_patterns.". */
const Pattern *pattern_set(const char *name);
/* Applies them to what `root` holds, and folds, until nothing changes. Misfits get a note. */
void run_patterns(const Context *context, PatternUses uses, Op *root);
/* The functions with a body that `root` is, holds or is in. */
Ops functions_round(Op *root);

/* `fold_function`, as a pattern. */
void fold_all(const Context *context, Op *function);

/* These four are both an op of their own and a pass. */
bool bufferize_functions(Call *call, Op *root, bool converts_boundaries);
void hoist_subsets(const Context *context, Op *root);
void hoist_buffers(const Context *context, Op *root);
void eliminate_inserted_empties(const Context *context, Op *function);
