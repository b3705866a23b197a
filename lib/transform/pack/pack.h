/* Blocked layouts: running a structured op on operands that linalg.pack has cut into tiles. */
#pragma once

#include "analysis/iteration.h"
#include "transform/step.h"

typedef struct {
    Op *op;             /* the linalg.generic on blocks */
    Ops packs, unpacks; /* a constant or a fill needs no pack */
} Packed;

/* `sizes` has a tile size per loop, 0 for none. Loop i of the result is loop `order[i]`. */
bool pack_op(const Context *context, Op *op, Exprs sizes, Ints order, Packed *made,
             Diagnostic *why);

/* Each list has an entry for m, n and k. */
typedef struct {
    Exprs sizes;
    Ints multiples; /* if not 0, one tile holds the whole loop, rounded up to this */
    Ints order;     /* innermost loop i is entry `order[i]` */
} GreedyPacking;

bool pack_greedily(const Context *context, Op *op, GreedyPacking how, Packed *made,
                   Diagnostic *why);
/* Packs a contraction into the cost model's register tiles, each panel in reading order. */
bool pack_as_planned(const Context *context, Op *op, Packed *made, Diagnostic *why);
/* Permutes the outer and the tile dims of one packed operand. Either list may be empty. */
bool transpose_packing(Op *op, int64_t index, Ints outer, Ints inner, Packed *made,
                       Diagnostic *why);

/* Puts two neighbours of each short integer factor in one i32, for targets that multiply both. */
bool pack_pairs(Op *op, Op **made, Diagnostic *why);
bool pairs_pay(const Context *context, Op *op);

/* How many results of the map are just this loop; -1 if it is part of a longer expression. */
int plain_uses(AffineMap *map, int64_t loop);

/* How a plain tensor is cut: see `Packing`. */
typedef struct {
    Ints outer_dims, tiled_dims;
    Exprs tiles;
    bool is_literal; /* a constant or a fill gets a linalg.pack too */
} Blocks;

/* Gives a packed constant or fill if `plain` is one, else the result of a linalg.pack. */
Value *build_packed(Builder *at, Value *plain, Blocks blocks, Exprs sizes, Value *padding);
Op *build_unpack(Builder *at, Value *packed, Value *into, Blocks blocks);
/* Those of a pack or unpack. `order` permutes all the packed dims, and keeps the outer ones first.
 */
Blocks permuted_blocks(const Op *op, Ints order);
/* Merges a pack or unpack with one pad, slice or transpose that comes before or after it. */
bool absorb_into_packing(Op *op, Diagnostic *why);
