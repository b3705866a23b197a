/*
 * The cost model: tile sizes from a structured op's maps and extents and the target's registers
 * and caches. It never looks at an op's name.
 */
#pragma once

#include "analysis/iteration.h"
#include "target/target.h"

/* One nest of tile loops. */
typedef struct {
    Ints sizes; /* per loop of the op; 0 leaves it whole */
    Ints order;
} Level;

/* On a structured op: the loop that is to run along the lanes. */
#define LANE_DIM_ATTR "ir.lane_dim"

/* The row that multiplies both signed halves of two i32 and adds the products. */
#define PAIR_PRODUCTS_ROW "pair products"

/* How the op's innermost work maps to registers. */
typedef struct {
    int lane_loop; /* runs along the lanes; -1 if the op has no loops */
    int64_t lanes;
    bool has_reuse;      /* each load feeds several accumulators, as in a matrix product */
    bool unrolls_window; /* whose taps then share their reads */
    LoopSet rolled;      /* the loops of a large window that stay loops even so */
    bool is_unusual;     /* a tile of the op would not choose this lane loop by itself */
    Level tile;          /* the points that one straight piece of vector code covers */
} VectorPlan;

/* Cache blocks, if they pay, then register tiles with their reductions whole. */
typedef struct {
    VEC(Level) levels;
    int lane_dim; /* for the tiles to remember, or -1 */
} TilePlan;

/* It is in a loop, or is the remainder of one. A thread's share is not a tile. */
bool is_tile(const Op *op);
VectorPlan plan_vectors(const Target *target, FpMode fp, Op *op);
TilePlan plan_tiles(const Target *target, FpMode fp, Op *op);

/* Blocks of rows for the chain of passes that ends in `last`, if there is one and it needs them. */
bool plan_row_blocks(const Target *target, FpMode fp, Op *last, Level *level, Ops *members);

/* Tile sizes for the last of a chain of stencils, if computing its producers per tile pays. */
bool plan_bands(const Target *target, FpMode fp, Op *last, Ints *sizes);

/* The op is one that gets loops, which its neighbours then join. `memo` starts out empty. */
bool is_tiled_by_plan(const Target *target, FpMode fp, Op *op, Map *memo);

typedef struct {
    int64_t m;     /* of F(m, 3), or 0 if the convolution is best left direct */
    bool in_bands; /* of one row of tiles: the transformed filter stays in cache between them */
} WinogradPlan;

WinogradPlan plan_winograd(const Target *target, Op *op, bool has_constant_filter);

/* The number of threads per loop, or an empty list if the op is too small to share. */
Ints plan_threads(const Target *target, FpMode fp, Op *op, int64_t threads);

/* A size of at most `limit`, in whole `unit`s, that cuts `extent` evenly, or else about evenly. */
int64_t even_block(int64_t extent, int64_t limit, int64_t unit);
/* The most that a packed copy may take and still stay in cache while it is reused. */
int64_t packing_budget(const Target *target);

/* A block of an operand, in bytes, and how often it is read. */
typedef struct {
    int64_t bytes;
    int64_t run_bytes;    /* that lie side by side */
    int64_t stride_bytes; /* from one run to the next; 0 if that is not known */
    int64_t count;
} Reuse;

/* Whether to copy a block that is read as vectors into a dense buffer first. */
bool packing_pays(const Target *target, Reuse block);
/* What the model takes a size to be: its bound if it has one, else something large. */
int64_t assumed_size(Expr *size);
Ints assumed_extents(const Structured *s);
