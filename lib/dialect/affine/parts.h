/* The maps, operands and bounds of verified affine ops. */
#pragma once

#include "dialect/ops.h"

typedef struct {
    AffineMap *map;
    Values operands; /* the dims, then the symbols */
} AppliedMap;

/* From the greatest result of `lower` to below the least result of `upper`. */
typedef struct {
    Value *index; /* the body's argument */
    AppliedMap lower, upper;
    int64_t step; /* positive */
} AffineRange;

typedef VEC(AffineRange) AffineRanges;

/* The one loop of an affine.for, or the loops of an affine.parallel. */
AffineRanges affine_ranges(const Op *loop);
/* Of an affine.for. */
Values affine_inits(const Op *loop);
/* The arith op that combines result `index` of an affine.parallel. */
OpKind affine_reduction(const Op *parallel, int index);

/* A load, store or prefetch, of a scalar or a vector. */
typedef struct {
    Value *memref;
    Value *stored; /* NULL unless it is a store */
    AppliedMap indices;
} AffineAccess;

AffineAccess affine_access(const Op *op);

/* An affine.if takes its first region when each result of this is >= 0, or 0 for an equality. */
AppliedMap affine_constraints(const Op *op);
bool is_affine_equality(const Op *op, int constraint);

/* The combiner of the kind that keeps the new value, and so needs no op. */
#define ATOMIC_ASSIGN OP_KIND_COUNT

/* By the numbers in affine.parallel's `reductions` and memref.atomic_rmw's `kind`. */
typedef struct {
    const char *word;
    OpKind combiner;
} AtomicKind;

extern const AtomicKind atomic_kinds[];
extern const int atomic_kind_count;
