/* The state of a running script, for the interpreter and for the ops that run other ops. */
#pragma once

#include "schedule/script/binding.h"

struct Interpreter {
    const Script *script;
    ScriptOptions options;
    Op *module;
    Context context;
    Diagnostic failure;
    bool is_definite;
    bool is_located;  /* the failure already names the script's op */
    bool is_matching; /* a matcher is running, which must not change the payload */
    Map running;      /* the sequences that have been entered and not left */
    int depth;

    Ops inserted; /* by the op that is running */
    int64_t clock;
    Map consumed;     /* from a payload op to its last Consumption */
    Map replacements; /* from an op or a value to what took its place */
    Map held;         /* the ops that a handle has pointed to */
};

/* interpreter.c */

/* Unless it `suppresses` them, the block ends at its first silenceable failure. */
bool run_block(Call *call, const ScriptBlock *block, const Items *arguments, int count,
               bool suppresses);
/* The named sequence that a symbol in this op refers to. NULL after a definite failure. */
const ScriptOp *find_sequence(Call *call, Attr *symbol);
bool run_sequence(Call *call, const ScriptOp *sequence, const Items *arguments, int count,
                  bool suppresses);
/* Adds what a block that has run yields to the results, from result `first` on. */
bool give_yielded(Call *call, const ScriptBlock *block, int first);
/* Forgets a silenceable failure. False if the failure is definite. */
bool silence(Call *call);
/* "FILE:LINE:COL" */
const char *place_text(Location location);

/* tracking.c */

/* The op that a value is a result of, or an argument in. */
Op *owner_of(const Value *value);
/* Call with NULL to stop. */
void track_rewrites(Interpreter *interpreter);
/* Fails if an item is not of the handle's type. */
bool bind_handle(Call *call, Handle *handle, Items items);
/* Brings the items up to date. A definite failure if the handle can no longer be used. */
bool refresh_handle(Call *call, Handle *handle);
/* Invalidates it, and every other handle to its ops, to what they hold and to their results. */
bool consume_handle(Call *call, Handle *handle);

/* What an isolated op held at some time. */
typedef struct {
    Op *op, *copy;
    Ops contents;
    Values values;
    int64_t time;
} Snapshot;

Snapshot take_snapshot(const Interpreter *interpreter, Op *op);
/* Handles to what the op held then point to what it holds afterwards. */
void restore_snapshot(Interpreter *interpreter, const Snapshot *snapshot);

/* control.c */

/* `root`, last, and all that it holds, each op after its own regions. */
Ops ops_in_post_order(Op *root);
/* Runs the op's only region on the items of its operands, and gives what that yields. */
bool run_body(Call *call, bool suppresses);
enum { PROPAGATE = 1, SUPPRESS };
#define FAILURE_MODE "failure_propagation_mode:|propagate|suppress"
