/* What the rows of linalg's ops.def name. */
#pragma once

#include "dialect/ops.h"
#include "ir/syntax/format.h"

extern const Directive linalg_directives[];

/* The operands and attributes are such that the op has maps; its body and sizes are not checked. */
bool verify_structured_form(Op *op, Diagnostic *error);
bool verify_structured(Op *op, Diagnostic *error);
bool verify_packing(Op *op, Diagnostic *error);
