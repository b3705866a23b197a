/* What the parts of hoisting share. */
#pragma once

#include "transform/common/transfers.h"
#include "transform/hoist/hoist.h"

typedef struct {
    Op *loop; /* each value that it comes to carry replaces it */
    bool is_guarded;
    /* Only pairs of in-bounds transfers that need no guard, and no notes. */
    bool only_accumulators;
    bool has_changed;
    Diagnostic obstacle; /* the first reason for which something stayed */
} Hoister;

/* An op that reads or writes a tensor or memref. */
typedef struct {
    Op *op;
    Value *base; /* NULL if the op may touch any of its operands, anywhere */
    bool writes;
    Slice box;    /* in `whole` */
    Value *whole; /* what a memref is a subview of; NULL if the box is not known */
} Touch;

typedef VEC(Touch) Touches;

/* touches.c */
Touch touch_of(Op *op);
/* Of a memref, in the order of the text. */
Touches memory_touches(const Op *loop);
/* Of the versions of a carried tensor, oldest first. False if they form no single chain. */
bool find_tensor_touches(const Op *loop, int index, Touches *touches, Diagnostic *why);
/* For tensors, both are of one chain. */
bool may_overlap_touches(const Touch *a, const Touch *b);

/* places.c */
void hoist_memref_places(Hoister *self);
void hoist_tensor_places(Hoister *self);

/* hoist.c */
/* Records and notes why `op` stays in the loop. Returns false. */
bool keep_in_loop(Hoister *self, const Op *op, const char *reason);
/* Makes what is built next to the loop run only if the loop does. */
void guard_loop(Hoister *self);

enum { LINE_BYTES = 64 };
typedef enum { PREFETCH_TO_L2 = 2, PREFETCH_TO_L1 = 3 } Locality;

void build_prefetch(Builder *at, Value *memref, Exprs position, Locality locality);
