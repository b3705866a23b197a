/* Padding an op's operands to static sizes, and packing padded tiles ahead of their loops. */
#pragma once

#include "analysis/slice.h"
#include "transform/pad/neutral.h"

typedef enum { COPY_BACK_MATERIALIZE, COPY_BACK_LINALG_COPY, COPY_BACK_NONE } CopyBack;
typedef VEC(Ints) Permutations;

/* Lists are per operand, and may be short. */
typedef struct {
    LoopSet loops;
    Exprs multiples; /* per loop */
    Exprs sizes;     /* per loop, what to pad it to instead of its bound; may be empty */
    Strings values;
    Ints nofold, hoist;
    Permutations transposes; /* an empty one for none */
    CopyBack copy_back;
} Padding;

typedef struct {
    Op *op;
    Ops pads, copies_back;
} Padded;

bool pad_op(const Context *context, Op *op, Padding padding, Padded *made, Diagnostic *why);
/* Packs each operand of a register tile for which the cost model says that it pays. */
bool pack_operands(const Context *context, Op *op, Diagnostic *why);
/* Packs these inputs whether or not it pays. */
bool pack_listed_operands(const Context *context, Op *op, Ints inputs, Diagnostic *why);

typedef struct {
    Op *pad;  /* the one in the nest; NULL if the tiles need no padding */
    Op *nest; /* its outermost loop; NULL if every trip sees the same tile */
} Hoisted;

/* Replaces a tensor.pad by a read of tiles that are built above at most `limit` loops. */
bool hoist_pad(Op *pad, int64_t limit, Ints transpose, Hoisted *made, Diagnostic *why);
/* Only builds those tiles, above `loop`. */
bool build_packing_nest(Op *pad, Op *loop, Ints transpose, Hoisted *made, Diagnostic *why);
/* Makes at most `limit` loops carry the padded init that `pad` gives. False if none can. */
bool hoist_accumulator(Op *pad, int64_t limit);

/* The loops that cannot grow, since their new points would not fall past an operand's end. */
LoopSet unpaddable_loops(const Structured *s, int index);
/* The sizes that an operand needs once the loops `padded` have grown to `extents`. */
Exprs padded_sizes(const Structured *s, int index, Exprs extents, LoopSet padded);
/* The map that reads through an operand's transposed copy what `map` read of the operand. */
AffineMap *transposed_map(AffineMap *map, Ints permutation);
/* Gives a structured op the transposed copy of an input in its place. Returns the op. */
Op *read_transposed(Op *op, int input, Value *copy, Ints permutation);

/* A slice of a tensor, padded to `sizes` and then perhaps transposed. */
typedef struct {
    Value *source;
    Slice slice;
    Ints kept;        /* the dims of the slice that the tile has */
    Exprs low, sizes; /* per kept dim */
    Attr *value;
    Ints permutation; /* empty for none */
    bool nofold;
} PaddedTile;

/* Looks through the slice that defines `tile`. It is not padded yet: its sizes are the slice's. */
PaddedTile padded_tile_of(Value *tile);
/* Also looks through slices that drop dims, and slices of slices. */
PaddedTile deep_tile_of(Value *tile);
/* The loops round `user`, innermost first and at most `limit`, that the tile can be made above. */
Ops hoistable_loops(const PaddedTile *tile, Op *user, int64_t limit);
/* Per loop, whether the tile differs from trip to trip. */
Ints varying_loops(const PaddedTile *tile, Ops loops);
/* The slice is proved to lie inside the source, by its bounds and the size checks before `place`.
 */
bool is_inside_source(const PaddedTile *tile, const Op *place);
/* The tile as it can be read above `loops` even if they have no trips: its slice may shrink. */
PaddedTile cut_to_source(PaddedTile tile, Ops loops);
/* That would shrink no dim that is strided or dropped. */
bool can_cut_to_source(const PaddedTile *tile, Ops loops);
/* Whether an earlier op of this step packed the tile above exactly these loops. */
bool is_packed_above(const Context *context, const PaddedTile *tile, Op *user, Ops loops);
/* Builds all the tiles that `user` will see above `loops`, and returns this trip's. */
Value *build_packed_tile(const Context *context, const PaddedTile *tile, Op *user, Ops loops);
/* The same without a run-time copy, if the source is a constant and the loops are static; or NULL.
 */
Value *build_constant_tile(PaddedTile tile, Op *user);

/* Those of `loops` that the tile varies with, outermost first: each has a dim of the packed tensor.
 */
Ops packing_loops(const PaddedTile *tile, Ops loops);
Exprs packed_sizes(const PaddedTile *tile, Ops loops);
/* The slice of `packed` that holds the tile of this trip of the loops `packing`. */
Value *build_tile_read(const PaddedTile *tile, Value *packed, Op *user, Ops packing);
Exprs with_loop_index(Exprs exprs, const Op *loop, Expr *index);
/* Each size that has a static bound becomes that bound. */
Exprs bounding_sizes(Exprs sizes);
/* The parts of the nest behind what `build_packed_tile` returned. */
Hoisted packing_nest_of(const PaddedTile *tile, Value *packed);
/* A new tensor whose dim i is dim `permutation[i]` of `tensor`; a constant gives a constant. */
Value *build_transposed(Builder *at, Value *tensor, Ints permutation);
