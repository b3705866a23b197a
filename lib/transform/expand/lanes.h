/* Gives the gpu ops their meaning on a CPU, in terms of loops and buffers. */
#pragma once

#include "dialect/ops.h"

/* Replaces a gpu.warp_execute_on_lane_0 by an scf.if, shared buffers and barriers. */
bool expand_warp(Op *warp, Diagnostic *why);
/*
 * Leaves no gpu op: cuts each scf.forall wherever its lanes meet, and runs every piece as a loop
 * over the lanes. After a failure the function is of no use.
 */
bool expand_lanes(Op *function, Diagnostic *error);
