/*
 * From tensors to memrefs. An op updates its destination in place unless that is an argument, a
 * constant or a value that may still be read; each copy is noted with its reason.
 *
 * Tensor arguments and results become memrefs of the default layout. A function never writes such
 * an argument, and each such result is a new allocation that its caller frees.
 */
#pragma once

#include "dialect/ops.h"

/* Leaves dead views and foldable sizes for `simplify`. After a failure the module is unusable. */
bool bufferize_module(Op *module, Diagnostic *error);

typedef struct {
    const Map *functions;  /* those to convert, as keys; NULL for all */
    bool keeps_boundaries; /* signatures stay on tensors, behind to_buffer and to_tensor */
    bool leaks;            /* no buffer is freed */
} Bufferization;

bool bufferize_with(Op *module, Bufferization how, Diagnostic *error);

typedef enum { COPY_MATERIALIZE, COPY_MEMREF, COPY_LINALG } CopyKind;

typedef struct {
    int64_t memory_space; /* the default unless positive */
    CopyKind copy;
    bool alloca, destination_only, dealloc;
} Allocation;

bool fits_allocation(Op *op);
/* Gives each tensor result a new buffer, and returns those. The op may be replaced. */
bool bufferize_to_allocation(Op *op, const Allocation *how, Values *buffers, Diagnostic *why);
/* Has an input of a structured op computed in an init that the op overwrites, not in an empty. */
bool eliminate_empty(Op *op, Diagnostic *why);
/* The same for each structured op of a function. */
void eliminate_empties(Op *function);
/* What starts from a tensor.empty and is inserted somewhere starts from that place instead. */
void compute_in_destinations(Op *function);
bool empty_to_alloc_tensor(Op *empty, Op **made, Diagnostic *why);

/* A memref.alloc of `like`'s sizes and the default layout. */
Value *build_alloc_like(Builder *at, Value *like);
/* `sizes` has a value for each dynamic dim. */
Value *build_alloc(Builder *at, Type *type, Values sizes);
/* The sizes of a memref's dynamic dims. */
Values build_dynamic_sizes(Builder *at, Value *memref);
