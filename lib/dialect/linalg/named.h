/* The named ops that share/linalg describes. Each is read when it is first asked for. */
#pragma once

#include "dialect/ops.h"

enum { MAX_NAMED_OPERANDS = 5 };

typedef struct {
    const char *name;  /* interned, with its "linalg." */
    const char *loops; /* a letter each, or "*" for as many as the init has dims */
    Strings operands;  /* the indices of each input, then of the one init */
    const char *formula;
    int num_windows; /* the length of `strides` and `dilations` */
    bool is_remappable;
} NamedOp;

/* NULL if there is no such op. */
const NamedOp *find_named_op(const char *name);
Strings named_op_names(void);
/* What bodies.txt has under this name, or NULL. */
const char *find_formula(const char *name);

/* The maps that `op` has when it gives no `indexing_maps`. Its operands and windows are valid. */
AffineMaps default_maps(const NamedOp *named, const Op *op);
