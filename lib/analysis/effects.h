/* What an op does besides giving its results, and which memrefs may share memory. */
#pragma once

#include "dialect/ops.h"

/* Regions included. */
bool may_read_memory(const Op *op);
/* Also true of anything else that can be observed: a call, a print, an assertion. */
bool may_write_memory(const Op *op);
bool is_pure(const Op *op);
/* Pure and unable to trap, so it may run where it did not. */
bool is_speculatable(const Op *op);

/* The allocation, argument or global that a chain of views starts from. */
Value *view_root(Value *memref);
bool may_alias(Value *a, Value *b);
/* Whether `op`, regions included, may write (or read or write) memory that `memref` shares. */
bool may_write_to(const Op *op, Value *memref);
bool may_access(const Op *op, Value *memref);
