/* Whether the points of a structured op may be visited in another order. */
#pragma once

#include "analysis/iteration.h"
#include "transform/step.h"

/* The updates of each output element may be reordered and regrouped. */
bool can_reorder_reduction(const Context *context, const Structured *s, Diagnostic *why);
/* Points that write different elements do not see each other, through memory or side effects. */
bool has_independent_points(const Structured *s, Diagnostic *why);
/* The loops may be nested in this order, outermost first. */
bool can_reorder_loops(const Context *context, const Structured *s, Ints order, Diagnostic *why);
/* Under `--fp strict`, regrouping these changes the result. */
bool is_order_sensitive(const Context *context, OpKind combiner);
/* No element of this init keeps its old value. */
bool writes_every_element(const Structured *s, int index);
