/*
 * Other ways to write an op. Each refuses before its first edit, or erases the op and gives the
 * one that stands for it and has its tag. Where there is nothing to do, that is the op itself.
 */
#pragma once

#include "transform/step.h"

/* The named op that has the maps and the body of a linalg.generic. */
bool specialize(const Context *context, Op *op, Op **made, Diagnostic *why);

/* Gives an elementwise op a single loop, over collapsed operands. */
bool flatten_elementwise(Op *op, Op **made, Diagnostic *why);
/* Drops the loops of extent 1, and the dims of size 1 that only they index. */
bool drop_unit_dims(Op *op, bool via_slices, Op **made, Diagnostic *why);

/* Makes one loop of those that are too short to fill the lanes alone, if there are such. */
bool merge_short_loops(const Context *context, Op *op, Op **made, Diagnostic *why);

bool works_on_memrefs(const Op *op);
/* The op works on the tensors that its memrefs hold, and its results are put back. */
bool lift_to_tensors(Op *op, Op **made, Diagnostic *why);
/* Erases the allocations that tensors are only put into. */
void erase_unread_temporaries(Op *root);

bool erase_unneeded_inputs(Op *op, Op **made, Diagnostic *why);
/* A structured op that contracts one loop of two inputs, each of at least two dims. */
bool is_matmul(Op *op);
/* Input 0 or 1 of a product of matrices is read from a copy with its last two dims swapped. */
bool transpose_matmul(Op *op, int input, Op **made, Diagnostic *why);
/* If the op only moves or repeats the elements of a tensor: where each of its result comes from. */
AffineMap *rearrangement_of(Op *op);
/* Whether `fold_transposes` has an input of this structured op to fold. */
bool reads_rearranged(Op *op);
/* Inputs that are transposed or broadcast copies are read from the originals. */
bool fold_transposes(Op *op, Op **made, Diagnostic *why);
/* The op reorders the rows of a product that has no other user and starts from a fill. */
bool transposes_product(Op *op);
/* Replaces such an op and the product by one that writes the rows where they go. */
Op *write_transposed(Op *transpose);

/* Drops the inits whose results are not used, and on which no other result depends. */
bool erase_unused_outputs(Op *op, Op **made, Diagnostic *why);
/* Checks the cf.assert ops of the body before the op, which stays and is then pure. */
bool hoist_assertions(Op *op, Op **made, Diagnostic *why);
/* A reduction that asks whether all the elements of a row are minus infinity, or any is not. */
bool tests_for_masked_rows(Op *op);
/* Answers that from the maximum that an earlier op takes of the same rows. */
bool reuse_maximum(Op *op, Op **made, Diagnostic *why);

/* `made` gets the structured ops, of which the last has the tag. */
bool decompose_softmax(Op *op, Ops *made, Diagnostic *why);
/* A tensor.pad, generate, from_elements, splat or concat. */
bool lacks_destination(const Op *op);
/* These two give NULL if the result is a tensor that was there before. */
bool rewrite_with_destination(Op *op, Op **made, Diagnostic *why);
bool pad_to_insert(Op *pad, Op **made, Diagnostic *why);
/* A fill, and a linalg.generic that copies the source into it at an offset. */
bool pad_to_generic(Op *pad, Op **made, Diagnostic *why);
/* The op stays, and the linalg.copy that it now inserts takes over its tag. */
bool insert_to_copy(Op *insert, Op **copy, Diagnostic *why);

/* These replace a tensor.extract_slice, and leave the op that it reads to its other users. */
bool swap_slice_with_pad(Op *slice, bool guards_empty, Op **pad, Diagnostic *why);
/* The slices that this makes of operands move on in turn, as far as they can. */
bool bubble_up_slices(Op *slice, Op **tile, Diagnostic *why);
