/* Building linalg.pack and linalg.unpack. */
#include "transform/common/build_index.h"
#include "transform/common/constants.h"
#include "transform/expand/expand.h"
#include "transform/pack/pack.h"

/* Adds the dynamic tile sizes to `operands`. */
static Attr *build_tiling(Builder *at, Blocks blocks, Values *operands)
{
    bool permutes = !ints_equal(blocks.outer_dims, ints_iota(blocks.outer_dims.count));
    Ints tiles = build_mixed(at, blocks.tiles, operands);
    return ATTRS({"outer_dims_perm", permutes ? dense_array_attr(64, blocks.outer_dims) : NULL},
                 {"inner_dims_pos", dense_array_attr(64, blocks.tiled_dims)},
                 {"static_inner_tiles", dense_array_attr(64, tiles)});
}

Value *build_packed(Builder *at, Value *plain, Blocks blocks, Exprs sizes, Value *padding)
{
    Value *empty = build_empty(at, sizes, plain->type->element);
    Value *filling = fill_value_of(plain);
    if (filling && !blocks.is_literal && (!padding || padding == filling))
        return build_fill(at, filling, empty);
    Values operands = VALUES(plain, empty);
    if (padding)
        PUSH(operands, padding);
    int fixed = operands.count;
    Attr *attrs = build_tiling(at, blocks, &operands);
    attrs = dictionary_with(attrs, "operandSegmentSizes",
                            dense_array_attr(32, INTS(1, 1, fixed - 2, operands.count - fixed)));
    Op *pack = build(at, LINALG_PACK, operands, TYPES(empty->type), attrs);
    Value *constant = blocks.is_literal ? NULL : fold_constant_pack(pack);
    return name_after(constant ? constant : result(pack, 0), plain, "_packed", "packed");
}

Op *build_unpack(Builder *at, Value *packed, Value *into, Blocks blocks)
{
    Values operands = VALUES(packed, into);
    Attr *attrs = build_tiling(at, blocks, &operands);
    return build(at, LINALG_UNPACK, operands, TYPES(into->type), attrs);
}
