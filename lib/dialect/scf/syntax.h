/* The irregular syntax of the scf dialect. */
#pragma once

#include "ir/syntax/format.h"

extern const Directive scf_directives[];

/* The lower bounds, upper bounds and steps of an scf.forall, in that order. */
enum { FORALL_BOUNDS = 3 };
extern const struct ForallBound {
    const char *group, *attribute;
} forall_bounds[FORALL_BOUNDS];
