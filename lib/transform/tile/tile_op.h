/* One tile of a structured op: the same op on slices. Tiling and fusion are both made of these. */
#pragma once

#include "analysis/iteration.h"
#include "analysis/slice.h"

/* A box of the iteration space. */
typedef struct {
    Exprs offsets, sizes; /* per loop */
    LoopSet cut;          /* the loops of which it is only a part */
    LoopSet unsure;       /* those of them whose part may be empty */
} Tile;

Tile whole_tile(const Structured *s);
Tile tile_with(Tile tile, int loop, Expr *offset, Expr *size);
/* The tile that computes or reads `slice` of an operand that `is_indexed_plainly`. */
Tile tile_for_slice(const Structured *s, int index, Slice slice);

typedef enum {
    CUTS_ANYWHERE,
    CUTS_STATICALLY, /* it runs backwards, as in 9 - i, so a tile's map needs the tile's size */
    CUTS_NOWHERE,    /* it divides, as in i floordiv 3, so a tile's map depends on its place */
} Cutting;

/* How an operand can be sliced when the loops `cut` are, and `single` have one point a tile. */
Cutting cutting_of(const Structured *s, int index, LoopSet cut, LoopSet single);
/* Makes the body fetch an input by linalg.index, so that it cuts anywhere. Returns the new op. */
Op *fetch_in_body(Op *op, int input);

/* The part of an operand that a tile touches. */
Slice operand_slice(const Structured *s, int index, Tile tile);
/* That part as a value; a scalar operand is itself. */
Value *build_operand_tile(Builder *at, const Structured *s, int index, Tile tile);
/* `given` has an entry per operand: the tile's operand, or NULL to slice the op's own. */
Op *build_tile(Builder *at, const Structured *s, Tile tile, Values given);
