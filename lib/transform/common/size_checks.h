/* Run-time checks of what an op assumes about dynamic sizes. */
#pragma once

#include "analysis/index.h"

/* A unit attribute on each cf.assert that fails for inconsistent dynamic sizes. */
#define SIZE_CHECK_ATTR "ir.size_check"

/* Each builds nothing if the bounds already prove it. */
void build_equal_check(Builder *at, Expr *a, Expr *b, const char *message);
void build_at_most_check(Builder *at, Expr *a, Expr *b, const char *message);

/*
 * Asserts, before a structured op, a copy or a cast, that its dynamic sizes agree. A pass that
 * replaces the op by slices or vectors calls this first, since those no longer say what must agree.
 */
void build_size_checks(Op *op);
