/* The verify hooks of the ops that give another view of a buffer. */
#pragma once

#include "dialect/ops.h"

bool verify_subview(Op *op, Diagnostic *error);
bool verify_memref_cast(Op *op, Diagnostic *error);
bool verify_memory_space_cast(Op *op, Diagnostic *error);
bool verify_reinterpret_cast(Op *op, Diagnostic *error);
bool verify_memref_reassociation(Op *op, Diagnostic *error);
bool verify_memref_reshape(Op *op, Diagnostic *error);
bool verify_memref_transpose(Op *op, Diagnostic *error);
bool verify_byte_view(Op *op, Diagnostic *error);
bool verify_strided_metadata(Op *op, Diagnostic *error);
