/* The `.verify` hooks of the vector dialect. */
#pragma once

#include "dialect/tensor/verify.h"
#include "dialect/vector/shapes.h"
#include "ir/syntax/format.h"

typedef bool Verify(Op *op, Diagnostic *error);

/* Ops that move elements, in verify_moves.c. */
Verify verify_vector_broadcast, verify_vector_transpose, verify_shape_cast, verify_vector_bitcast;
Verify verify_vector_extract, verify_vector_insert, verify_strided_extract, verify_strided_insert;
Verify verify_vector_from_elements, verify_to_elements, verify_step;
Verify verify_shuffle, verify_interleave, verify_deinterleave;

/* Ops that combine elements, in verify_reductions.c. */
Verify verify_vector_contract, verify_outerproduct;
Verify verify_vector_reduction, verify_multi_reduction, verify_scan;

/* Memory and masks, in verify_memory.c. */
Verify verify_transfer, verify_plain_access, verify_masked_access, verify_indexed_access;
Verify verify_type_cast, verify_create_mask, verify_constant_mask, verify_mask;

/* `type` is a vector of this shape. `what` names it in the message, as in "a result". */
bool verify_vector_shape(const Op *op, Diagnostic *error, const char *what, Type *type, Ints shape);
