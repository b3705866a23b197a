/* Run-time checks of what an op assumes about dynamic sizes. */
#pragma once

#include "analysis/index.h"

/* A unit attribute on each cf.assert that fails for inconsistent dynamic sizes. */
#define SIZE_CHECK_ATTR "ir.size_check"
/* On those that a schedule added, by choosing a size too small for some inputs: that size. */
#define SIZE_LIMIT_ATTR "ir.size_limit"

/* Each builds nothing if the bounds already prove it. */
void build_equal_check(Builder *at, Expr *a, Expr *b, const char *message);
void build_at_most_check(Builder *at, Expr *a, Expr *b, const char *message);
/* The same for a size that a schedule chose, which is at least `least`, or DYNAMIC. */
void build_limit_check(Builder *at, Expr *extent, Expr *size, int64_t least, const char *message);
/* The smallest such size in the module, or 0 if there is none. */
int64_t smallest_size_limit(const Op *module);

/*
 * Asserts, before a structured op, a copy or a cast, that its dynamic sizes agree. A pass that
 * replaces the op by slices or vectors calls this first, since those no longer say what must agree.
 */
void build_size_checks(Op *op);
