/* Reads the tiling of linalg.pack and linalg.unpack. */
#include "dialect/linalg/pack.h"

#include "support/integer.h"

Packing packing_of(const Op *op)
{
    bool packs = op->kind == LINALG_PACK, pads = packs && segment_size(op, 2);
    Packing packing = {
        .plain = operand(op, packs ? 0 : 1),
        .packed = operand(op, packs ? 1 : 0),
        .padding = pads ? operand(op, 2) : NULL,
        .outer_dims = attr_ints(op_attr(op, "outer_dims_perm")),
        .tiled_dims = attr_ints(op_attr(op, "inner_dims_pos")),
        .tiles = {op, attr_ints(op_attr(op, "static_inner_tiles")), pads ? 3 : 2},
    };
    if (!packing.outer_dims.count)
        packing.outer_dims = ints_iota(packing.plain->type->rank);
    return packing;
}

Ints packed_shape(Ints plain, Ints outer_dims, Ints tiled_dims, Ints tiles)
{
    Ints counts = ints_copy(plain);
    for (int i = 0; i < tiles.count; i++) {
        int64_t *count = &counts.at[tiled_dims.at[i]];
        *count =
            *count == DYNAMIC || tiles.at[i] == DYNAMIC ? DYNAMIC : ceil_div(*count, tiles.at[i]);
    }
    Ints shape = ints_permuted(counts, outer_dims);
    PUSH_ALL(shape, tiles);
    return shape;
}
