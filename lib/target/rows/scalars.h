/* Scalar types, constants and ops as C, from share/c/scalars.yaml. */
#pragma once

#include "target/rows/template.h"
#include "target/target.h"

Rows *scalar_rows(Type *scalar);
/* The rows of share/c/runtime.yaml that belong to no type. */
Rows *runtime_rows(void);
/* The definition of a helper that one of the above has been asked for, or NULL. */
const char *scalar_helper(const char *name);

void write_literal(Text *out, Type *scalar, Bits bits);
const char *literal(Type *scalar, Bits bits);
const char *int_literal(int64_t number);

/* "$0", "$1"... */
Strings operand_placeholders(const Op *op);
/* The best row of `rows` for an ELEMENTWISE op that converts nothing, over its operands. */
const char *arithmetic_template(Rows *rows, const Op *op, FpMode fp);
/* Result `index` of an ELEMENTWISE op on scalars, over its operands. NULL if there is no row. */
const char *scalar_template(const Op *op, int index, FpMode fp);
