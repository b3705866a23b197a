/* Finds the functions of a module that can be run. */
#pragma once

#include "transform/common/symbols.h"

static inline Type *function_signature(const Op *function)
{
    return op_attr(function, "function_type")->type;
}

/* "argument 2 (%bias)" */
const char *argument_label(const Op *function, int index);

/* Those with a body, in nested modules too. */
Ops defined_functions(const Op *module);
Ops public_functions(const Op *module);
/* The function `name`; without a name, @main or the only candidate. NULL on failure. */
Op *find_entry(const Op *module, const char *name, Diagnostic *error);
