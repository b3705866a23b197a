/* Padding an op's operands to static sizes, and packing padded tiles ahead of their loops. */
#pragma once

#include "analysis/iteration.h"
#include "analysis/slice.h"
#include "transform/step.h"

/* Lists are per operand, and may be short. */
typedef struct {
    LoopSet loops;
    Exprs multiples; /* per loop */
    Strings values;
    Ints nofold, hoist;
} Padding;

bool pad_op(const Context *context, Op *op, Padding padding, Diagnostic *why);
/* Packs each operand of a register tile for which the cost model says that it pays. */
bool pack_operands(const Context *context, Op *op, Diagnostic *why);

/* `values` gets a padding per operand with which padded iterations leave the result alone. */
bool choose_padding_values(const Context *context, const Structured *s, LoopSet padded,
                           Strings given, Attrs *values, Diagnostic *why);

/* A slice of a tensor, padded at the high end to `sizes` and then perhaps transposed. */
typedef struct {
    Value *source;
    Slice slice;
    Exprs sizes;
    Attr *value;
    Ints permutation; /* empty for none */
    bool nofold;
} PaddedTile;

/* Looks through the slice that defines `tile`. It is not padded yet: its sizes are the slice's. */
PaddedTile padded_tile_of(Value *tile);
/* The loops round `user`, innermost first and at most `limit`, that the tile can be made above. */
Ops hoistable_loops(const PaddedTile *tile, Op *user, int64_t limit);
/* Per loop, whether the tile differs from trip to trip. */
Ints varying_loops(const PaddedTile *tile, Ops loops);
/* Whether an earlier op of this step packed the tile above exactly these loops. */
bool is_packed_above(const Context *context, const PaddedTile *tile, Op *user, Ops loops);
/* Builds all the tiles that `user` will see above `loops`, and returns this trip's. */
Value *build_packed_tile(const Context *context, const PaddedTile *tile, Op *user, Ops loops);
