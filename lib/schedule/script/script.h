/* MLIR transform scripts: reading one, and applying it to a module. */
#pragma once

#include "ir/op.h"
#include "support/map.h"

typedef struct ScriptOp ScriptOp;

/* The outermost ops of one or more sources. `{0}` is empty. */
typedef struct {
    VEC(ScriptOp *) ops;
    Map by_name;
} Script;

/* Adds the script in `source`. Of two sequences with one name, the earlier counts. */
bool read_script(Script *script, const Source *source, Diagnostic *error);
/* Takes an embedded script out of its payload. */
void remove_script(Op *module);

typedef struct {
    const char *entry;           /* the name of the sequence to run */
    void (*print)(const char *); /* takes what the script prints, and its remarks */
} ScriptOptions;

/* Leaves the module normalized and verified. An error is located in the script, if there is one. */
bool run_script(const Script *script, ScriptOptions options, Op *module, Diagnostic *error);

/* The full names of the ops that a script may use. */
Strings script_op_names(void);
