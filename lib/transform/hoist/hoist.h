/* Keeping a loop's accumulators in vectors instead of memory. */
#pragma once

#include "transform/step.h"

/*
 * A read and a write of the same place on every trip become a loop-carried vector, and a sum
 * across the lanes on every trip becomes one after the loop. Simplifies the function.
 */
void hoist_accumulators(const Context *context, Op *function);
