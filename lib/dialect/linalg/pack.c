/* Reads and checks the tiling of linalg.pack and linalg.unpack. */
#include "dialect/linalg/pack.h"

#include <inttypes.h>

#include "dialect/linalg/hooks.h"
#include "dialect/tensor/verify.h"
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

static bool verify_tiles(const Op *op, Diagnostic *error, const Packing *packing)
{
    Type *plain = packing->plain->type;
    Ints tiles = packing->tiles.constants;
    REQUIRE(packing->outer_dims.count == plain->rank,
            "needs every dim of %s in outer_dims_perm, or none", type_text(plain));
    REQUIRE(tiles.count == packing->tiled_dims.count,
            "needs one of inner_tiles for each of inner_dims_pos");
    for (int i = 0; i < tiles.count; i++)
        REQUIRE(tiles.at[i] > 0 || tiles.at[i] == DYNAMIC, "needs positive inner_tiles");
    return verify_dim_list(op, error, "outer_dims_perm", plain->rank) &&
           verify_dim_list(op, error, "inner_dims_pos", plain->rank);
}

static bool verify_packed_shape(const Op *op, Diagnostic *error, const Packing *packing)
{
    Type *plain = packing->plain->type, *packed = packing->packed->type;
    Ints shape = packed_shape(shape_of(plain), packing->outer_dims, packing->tiled_dims,
                              packing->tiles.constants);
    bool fits = shape.count == packed->rank;
    for (int i = 0; fits && i < shape.count; i++)
        fits = i < plain->rank ? sizes_compatible(shape.at[i], packed->shape[i])
                               : shape.at[i] == packed->shape[i];
    REQUIRE(fits, "tiles %s as %s, not %s", type_text(plain), type_text(with_shape(plain, shape)),
            type_text(packed));
    return verify_same_element(op, error, plain, packed);
}

static bool verify_whole_tiles(const Op *op, Diagnostic *error, const Packing *packing)
{
    for (int i = 0; i < packing->tiled_dims.count; i++) {
        int64_t dim = packing->tiled_dims.at[i], size = packing->plain->type->shape[dim];
        int64_t divisor = packing->tiles.constants.at[i];
        if (divisor == DYNAMIC)
            divisor = packing->packed->type->shape[ints_find(packing->outer_dims, dim)];
        REQUIRE(size == DYNAMIC || divisor <= 0 || size % divisor == 0,
                "needs a padding_value: the tiles do not divide dim %" PRId64 " of %s", dim,
                type_text(packing->plain->type));
    }
    return true;
}

bool verify_packing(Op *op, Diagnostic *error)
{
    Packing packing = packing_of(op);
    return verify_tiles(op, error, &packing) && verify_packed_shape(op, error, &packing) &&
           (op->kind == LINALG_UNPACK || packing.padding ||
            verify_whole_tiles(op, error, &packing));
}
