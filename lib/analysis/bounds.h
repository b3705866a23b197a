/* What the enclosing loops prove about an index expression. */
#pragma once

#include "analysis/index.h"

/* False if no constant bound is known. Both are inclusive. */
bool lower_bound(Expr *expr, int64_t *bound);
bool upper_bound(Expr *expr, int64_t *bound);
bool is_at_most(Expr *a, Expr *b);
bool is_multiple_of(Expr *expr, int64_t divisor);
/* Drops each min, max, division and mod that the bounds decide. */
Expr *index_simplify(Expr *expr);

/* An scf.for's number of trips; negative where the upper bound is below the lower. */
Expr *trip_count(const Op *loop);
/* The loop is proved to run at least once. */
bool runs_at_least_once(const Op *loop);
bool runs_exactly_once(const Op *loop);
bool has_one_trip(IndexRange range);
