/* What the rows of the affine dialect name: syntax.c has the directives, ops.c the rest. */
#pragma once

#include "dialect/affine/parts.h"
#include "ir/syntax/format.h"

extern const Directive affine_directives[];

/* False if `value` certainly breaks MLIR's rules for the dims, or the symbols, of an affine op. */
bool may_be_affine_dim(const Value *value);
bool may_be_affine_symbol(const Value *value);
/* It is certainly a dim, and certainly no symbol. */
bool is_affine_dim_only(const Value *value);
