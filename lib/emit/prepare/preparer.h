/* What the parts of `prepare_module` share. Functions are settled one by one, callees first. */
#pragma once

#include "emit/prepare/prepare.h"
#include "transform/bufferize/bufferize.h"
#include "transform/bufferize/timeline.h"
#include "transform/common/build_index.h"
#include "transform/common/symbols.h"

typedef struct Function Function;
typedef VEC(Function *) Functions;

/* A result that has become a buffer of the caller's. */
typedef struct {
    Type *type;  /* as it was; NULL if the result is still returned */
    Exprs sizes; /* of its dynamic dims, over the function's arguments; not kept for an entry */
} BufferResult;

typedef VEC(BufferResult) BufferResults;

struct Function {
    PreparedFunction prepared;
    Type *written_type;
    Entry *entry;      /* if it is called from outside */
    Functions callers; /* one for each call */
    int unsettled_callees;

    Map teams;        /* from a parallel loop to its Team */
    bool has_atomics; /* as it was written: they become plain loads and stores */

    bool is_query;
    bool is_recursive; /* its callers may be settled before it, so its signature cannot change */
    bool is_settled;   /* the rest is known */
    bool has_effects;  /* that can be seen other than through its arguments and results */
    Ints keeps;        /* per argument: it may be freed, returned or stored */
    BufferResults results;
    Query workspace_size; /* no function if the workspace's type has its size */
};

typedef struct {
    Op *module;
    Symbols symbols;
    Map functions; /* from a func.func to its Function */
    FpMode fp;
    bool has_atomics; /* some function has */
    Diagnostic *error;
} Preparer;

/* functions.c */
Function *add_function(Preparer *self, Op *op);
Function *callee_of(const Preparer *self, const Op *call);
/* It has an empty block, and no name. */
Op *build_private_function(Builder *at, Types inputs);
/* Names such an op after `function`, and adds it. */
Function *name_companion(Preparer *self, const Function *function, const char *suffix, Op *op);
/* Both, for a function that comes after `function`. */
Function *add_companion(Preparer *self, const Function *function, const char *suffix, Types inputs);
/* Sets the function's type from its arguments and these results. */
void update_signature(Op *function, Types results);
/* Links callers to callees, and returns every function, where possible after those it calls. */
Functions callees_first(Preparer *self);

/* link.c */
void flatten_modules(Op *module);
void drop_unused_symbols(Op *module, bool (*is_root)(const Op *));

/* checks.c */
void add_size_checks(Op *function);

/* usage.c: what happens to a buffer, through all its views. */
typedef struct {
    Ops users;    /* that touch its elements */
    Ops deallocs; /* that free it */
    int escapes;  /* the uses past which it cannot be followed */
    bool is_written;
} Usage;

bool has_memref(Types types);
Usage usage_of(const Preparer *self, Value *memref);
/* Works out what a settled function does to its arguments. */
void summarize_arguments(const Preparer *self, Function *function);
/* Adds what its ops and callees show to the flags of what it uses and does. True if new. */
bool summarize_effects(const Preparer *self, Function *function);
/* Both, which settles the function. */
void summarize(const Preparer *self, Function *function);
/* Other than through its operands and results. Regions are not looked at. */
bool has_visible_effect(const Preparer *self, const Op *op);
bool has_visible_effects(const Preparer *self, const Function *function);
/* Nothing that a callee can reach in another way shares this memory. */
bool is_separate(const Preparer *self, const Function *caller, const Value *root);
/* Clears `has_distinct_arguments` of the callee if this call may break it. */
void check_distinct_arguments(const Preparer *self, const Function *caller, const Op *call);

/* results.c */
/* Memory from the start of `memref`, as a memref of `type` with these dynamic sizes. */
Value *build_dense_view(Builder *at, Value *memref, Type *type, Values sizes);
/* Turns results into arguments: all those of an entry, else those for which that costs no copy. */
void pass_results_as_buffers(const Preparer *self, Function *function);
/* Gives a call to a settled function its result buffers and its workspace. */
void update_call(const Preparer *self, Op *call);

/* queries.c */
/* A function that computes `sizes`, which are values of `function` that need no memory written. */
Query make_size_query(Preparer *self, const Function *function, const char *suffix, Values sizes);
/* False if the sizes of the results cannot be known without doing something that can be seen. */
bool make_shape_query(Preparer *self, const Function *function, Query *query);
/* Equal sizes become one value, so that the callees' workspaces can share their room. */
void merge_query_calls(const Preparer *self, Op *function);

/* prologue.c: the start of a function, where sizes are computed from the arguments alone. */
typedef struct {
    const Preparer *preparer;
    Builder *at;
    Map verdicts; /* whether a value could be moved here */
} Prologue;

/* A bound on a size whose leaves have been moved to the prologue, or NULL. */
Expr *bound_in_prologue(Prologue *prologue, Expr *size);

/* capture.c: the values that a function made of another's ops takes from there. */
typedef struct {
    Op *function;
    Builder *outside, *inside; /* before the call, and at the start of the function */
    Map captured;
    Map shared_views; /* from a buffer to the one view of it that is passed */
    Values passed;    /* the operands of the call */
} Captures;

/* A function can compute it again, from scalars. */
bool can_rebuild(const Value *vector);
bool can_capture(const Value *value);
/* A vector that is used many loops later waits in memory, so that the block can be cut between. */
void park_distant_vectors(Block *block);
Captures start_captures(Op *function, Builder *outside);
/* A new argument stands for `value`, and the call gives it `passed`. */
Value *pass_as_argument(Captures *self, Value *value, Value *passed);
/* If `passes_buffers_once`, several views of a buffer are made again from a common one. */
void capture_all(Captures *self, bool passes_buffers_once);

/* layers.c */
/* Splits a large function. Returns the new functions, unsettled, and adds the calls to `calls`. */
Functions outline_layers(Preparer *preparer, const Function *function, Ops *calls);

/* threads.c: a parallel loop whose trips are shared among workers. */
typedef struct {
    Op *loop;
    Value *worker; /* stands in its body for the number of the worker, until that is outlined */
    int64_t slots; /* the most workers, if each has memory of its own */
    bool uses_slots;
} Team;

void choose_teams(const Preparer *self, Function *function);
/* The team that runs `op`, or NULL. */
Team *team_round(const Function *function, const Op *op);
/* Once the function's memory is planned. */
void outline_teams(Preparer *self, Function *function);

/* memory.c: puts each allocation on the stack, in the workspace or on the heap. */
bool plan_memory(Preparer *self, Function *function);

/* packing.c: offsets for buffers such that those alive together do not overlap. */
typedef struct {
    Span life;
    int64_t size, offset;
} Interval;

/* The most that is alive at once, which no packing can beat. */
int64_t peak_of_intervals(Interval *const *intervals, int count);
/* Sets each `offset` and returns the total size, which saturates at INT64_MAX. */
int64_t pack_intervals(Interval *const *intervals, int count);

/* pairs.c */

/* Each such sum gets the words as operands and the row's key as name, so nothing may fold it after.
 */
void join_pair_products(const Target *target, Op *function);
