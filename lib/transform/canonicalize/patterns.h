/*
 * The local rewrites of `simplify`. Each returns whether it changed anything, builds only just
 * before or inside its op, and erases no op but that one.
 */
#pragma once

#include "dialect/ops.h"

bool simplify_affine(Op *op);
bool simplify_dim(Op *op);
bool simplify_comparison(Op *op);

bool simplify_empty(Op *op);
bool simplify_cast(Op *op);
bool simplify_extract_slice(Op *op);
bool simplify_insert_slice(Op *op);
bool simplify_structured(Op *op);

bool simplify_element_read(Op *op);
bool simplify_transfer_read(Op *op);
bool simplify_transfer_write(Op *op);
bool simplify_inserted_write(Op *op);
bool simplify_create_mask(Op *op);

bool simplify_for(Op *op);
bool simplify_if(Op *op);

void erase_dead_code(Op *function);

/* `value` before any cast that only forgot sizes or strides. */
Value *without_cast(Value *value);
/* Replaces the op by values whose types may be more static than its results'. Returns true. */
bool replace_by_refined(Op *op, Values values);
