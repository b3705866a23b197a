/* Which blocks of a region come before which on every path. */
#pragma once

#include "ir/op.h"
#include "support/map.h"

/* Records a region in `dominance`. Its blocks end in terminators that stay within it. */
void compute_dominance(Map *dominance, const Region *region);
/*
 * For two different blocks of a recorded region. A block that is never reached counts as dominated
 * by those that are, and by those written before it, so that values cannot form a cycle.
 */
bool block_dominates(const Map *dominance, const Block *a, const Block *b);
