/* The ub dialect. */
#include "dialect/ops.h"
#include "ir/syntax/format.h"

/* MLIR has one kind of poison, so the attribute that names it says nothing. */
static bool normalize_poison(Op *op, Diagnostic *error)
{
    (void)error;
    set_attr(op, "value", NULL);
    return true;
}

#define OP DEFINE_OP
#include "dialect/ub/ops.def"
