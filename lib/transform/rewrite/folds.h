/* Folds that `simplify` leaves to be asked for. Each refuses before its first edit. */
#pragma once

#include "transform/step.h"

/* A structured op that only adds its two inputs, element by element. */
bool is_plain_sum(Op *op);
/* One term is a sum that starts from zero: it starts from the other term instead. */
bool fold_add_into_init(const Context *context, Op *add, Diagnostic *why);
/* For a structured op that only moves elements: the input's dim for each of the init's. */
bool is_permuting_copy(Op *op, Ints *permutation);
/* A structured op that copies one memref to another becomes a memref.copy. */
bool copy_to_memref(Op *op, Op **copy, Diagnostic *why);
/* The reverse, for a memref.copy between ranked memrefs; any other stays. */
void copy_to_linalg(Op *copy);

/* A slice, reshape, concat, pack or unpack of nothing but tensor.empty. */
bool rearranges_empty(const Op *op);
bool fold_empty(Op *op, Diagnostic *why);
/* Merges a slice with the slice that it reads, or with an op that only adds or drops unit dims. */
bool merge_slices(Op *op, Diagnostic *why);
/* A slice of a reshape becomes the reshape of a slice. */
bool slice_before_reshape(Op *slice, Diagnostic *why);
/* A tensor.generate or tensor.pad whose elements are known. */
bool rewrite_as_constant(Op *op, Diagnostic *why);
