/* What the kinds of fusion must establish first, and how they tidy up. */
#pragma once

#include "transform/fuse/fuse.h"
#include "transform/fuse/partition.h"
#include "transform/tile/tile_op.h"

/* A structured op on tensors that can run anywhere its operands are, and has no other effect. */
bool is_fusable(Op *op, Diagnostic *why);
/*
 * Whether `slice` of an operand belongs to a tile that can be computed alone. Adds the loops that
 * it cuts to `cut`.
 */
bool has_tile_for(Op *op, int index, Slice slice, const Fusion *fusion, LoopSet *cut,
                  Diagnostic *why);
/* Builds the op's size checks, and lets it fetch the inputs that `cut` leaves no slice of. */
Op *prepare_for_tiles(Op *op, LoopSet cut);

/* `op` may trap on data that an assertion from `place` on, earlier in its block, rules out. */
bool may_count_on_assertion(const Op *op, const Op *place);
/* Makes `values` available at `place` by moving pure ops above it. */
bool gather_values(Values values, Op *place);
/* What the regions of `op` use from outside it. */
Values captured_values(const Op *op);

/* Those who ask `value` for its sizes ask `same_shape` instead. */
void redirect_size_queries(Value *value, Value *same_shape);
/* Erases a pure op of which at most the sizes are used. */
void erase_if_unused(Op *op);

/* The body of the innermost target that holds `op`, or NULL. */
Block *target_round(const Targets *targets, const Op *op);
/* `op` is a target or holds one. */
bool leads_to_target(const Targets *targets, const Op *op);
/* One of the links does; or there are no targets. */
bool enters_target(const Partition *partition, const Targets *targets);
/* Where one loop body takes overlapping slices of an op's result, takes them from a single one. */
void unite_shifted_slices(Value *tensor);
