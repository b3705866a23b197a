/*
 * The local rewrites of `simplify`. Each returns whether it changed anything, builds only just
 * before or inside its op, and erases no op before that one.
 */
#pragma once

#include "dialect/ops.h"

/* By the op's own `fold`. */
bool fold_op(Op *op);

bool simplify_affine(Op *op);
bool simplify_dim(Op *op);
bool simplify_comparison(Op *op);

bool simplify_empty(Op *op);
bool simplify_cast(Op *op);
bool simplify_extract_slice(Op *op);
bool simplify_insert_slice(Op *op);
bool simplify_structured(Op *op);

/* A tensor.extract, memref.load or memref.store. */
bool simplify_element_access(Op *op);
bool simplify_transfer_read(Op *op);
bool simplify_transfer_write(Op *op);
bool simplify_inserted_write(Op *op);
bool simplify_create_mask(Op *op);

bool simplify_for(Op *op);
bool simplify_if(Op *op);
bool simplify_assertion(Op *op);
bool inline_untagged_trip(Op *op);

/* Only `fold_function` applies these. */
bool fold_reshape(Op *op);
/* A slice or reshape of a tensor.empty or of a constant. */
bool fold_view_of_known(Op *op);
/* False if the sizes of the op's result are known only from that result. */
bool replace_by_empty(Op *op);
bool fold_pad(Op *op);
bool fold_element_read(Op *op);
bool fold_concat(Op *op);
bool fold_rank(Op *op);
bool fold_allocation(Op *op);
bool fold_copy(Op *op);
bool fold_buffer_casts(Op *op);
bool fold_in_bounds(Op *op);
bool fold_write(Op *op);
bool fold_bounds(Op *loop);
bool fold_if_results(Op *op);
bool fold_switch(Op *op);
bool fold_execute_region(Op *op);
bool fold_while(Op *loop);

void erase_dead_code(Op *function);

/* `value` before any cast that only forgot sizes or strides. */
Value *without_cast(Value *value);
/* Makes an operand `without_cast`. False if it already is. */
bool drop_cast(Op *op, int index);
/* Replaces the op by values whose types may be more static than its results'. Returns true. */
bool replace_by_refined(Op *op, Values values);
