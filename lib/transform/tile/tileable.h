/*
 * What tiling needs to know of an op. Besides structured ops there are tensor.pad, linalg.softmax
 * and linalg.unpack, with a loop per dim of the result, and linalg.pack, with one per outer dim.
 * A Winograd transform has one per dim of its transformed tensor.
 */
#pragma once

#include "transform/step.h"
#include "transform/tile/tile_op.h"

typedef struct {
    Op *op;
    bool is_structured;
    Structured s; /* only if so */
    Exprs extents;
    LoopSet sequential;
    LoopSet must_be_static; /* a tile with a dynamic size along these would be no valid op */
} Tileable;

bool is_tileable(const Op *op);
bool expect_tileable(const Op *op, Diagnostic *why);
Tileable tileable_of(Op *op);

/* For an op that is not structured: its tiles along `cut` can be computed apart, in any order. */
bool has_separate_tiles(const Tileable *t, LoopSet cut, Diagnostic *why);
/* Checks dynamic sizes before the op, and gives the tensors that its tiles go into. */
Values build_tiled_outputs(const Tileable *t);
/* The part of a result that a tile computes. */
Slice output_slice(const Tileable *t, int index, Tile tile);

typedef struct {
    Op *op;
    Values results;
} BuiltTile;

/* `outputs` are the tile's own parts of the results. */
BuiltTile build_tile_of(Builder *at, const Tileable *t, Tile tile, Values outputs);
/* The `uniform_padding` of a tensor.pad, as a value outside it. */
Value *build_padding_value(Builder *at, const Op *pad);
/*
 * A box of the result of such a pad, as a pad of a slice. Unless `guards_empty`, no branch avoids
 * a slice that turns out to be empty.
 */
BuiltTile build_pad_tile(Builder *at, const Op *pad, Tile tile, bool guards_empty);
