/* A pack or unpack takes over the pad, slice or transpose next to it. */
#include "dialect/linalg/pack.h"
#include "transform/canonicalize/patterns.h"
#include "transform/common/build_index.h"
#include "transform/pack/pack.h"
#include "transform/rewrite/folds.h"
#include "transform/tile/tileable.h"
#include "transform/vectorize/vectorizer.h"

static bool is_packing(const Op *op)
{
    return op && (op->kind == LINALG_PACK || op->kind == LINALG_UNPACK) && op->num_results;
}

static Blocks blocks_of(const Op *op)
{
    return permuted_blocks(op, ints_iota(packing_of(op).packed->type->rank));
}

/* The same tiles, where plain dim i has become dim `places[i]`. */
static Blocks moved_blocks(const Op *op, Ints places)
{
    Blocks blocks = blocks_of(op);
    blocks.outer_dims = ints_permuted(places, blocks.outer_dims);
    blocks.tiled_dims = ints_permuted(places, blocks.tiled_dims);
    return blocks;
}

static bool keeps_tiles_last(const Op *op, Ints order)
{
    bool keeps = true;
    for (int i = 0; i < packing_of(op).outer_dims.count; i++)
        keeps &= order.at[i] < packing_of(op).outer_dims.count;
    return keeps;
}

/* A plain tensor of this type needs just as many tiles. */
static bool needs_same_tiles(const Op *op, Type *plain)
{
    Packing packing = packing_of(op);
    Ints shape = packed_shape(shape_of(plain), packing.outer_dims, packing.tiled_dims,
                              packing.tiles.constants);
    return has_static_shape(packing.packed->type) &&
           ints_equal(shape, shape_of(packing.packed->type));
}

static Value *repacked(Op *op, Value *plain, Blocks blocks, Value *padding)
{
    return build_packed(builder_before(op), plain, blocks, extents_of(result(op, 0)), padding);
}

static Value *unpacked(Op *op, Value *packed, Blocks blocks)
{
    Builder *at = builder_before(op);
    Value *into = build_empty(at, extents_of(result(op, 0)), packed->type->element);
    return result(build_unpack(at, packed, into, blocks), 0);
}

static Value *absorb_pad(Op *pack, Op *pad)
{
    Value *value = uniform_padding(pad), *own = packing_of(pack).padding;
    bool is_same = value && (!own || own == value ||
                             (constant_of(own) && constant_of(own) == constant_of(value)));
    if (!is_same || op_attr(pad, "nofold") || !pads_only_high(pad) ||
        !needs_same_tiles(pack, operand(pad, 0)->type))
        return NULL;
    value = build_padding_value(builder_before(pack), pad);
    return repacked(pack, operand(pad, 0), blocks_of(pack), value);
}

static Value *absorb_producer(Op *op, Op *producer)
{
    Ints order;
    if (op->kind == LINALG_PACK && producer->kind == TENSOR_PAD)
        return absorb_pad(op, producer);
    if (!is_permuting_copy(producer, &order))
        return NULL;
    Value *source = operand(producer, 0);
    if (op->kind == LINALG_PACK)
        return repacked(op, source, moved_blocks(op, order), packing_of(op).padding);
    return keeps_tiles_last(op, order)
               ? unpacked(op, source, permuted_blocks(op, ints_inverse(order)))
               : NULL;
}

static bool is_leading_part(const Op *slice)
{
    Slice box = slice_of(slice);
    return result(slice, 0)->type->rank == box.sizes.count &&
           slices_equal(box, slice_at(whole_slice(operand(slice, 0)).offsets, box.sizes));
}

static Value *absorb_consumer(Op *packing, Op *op)
{
    Ints order;
    Value *source = operand(packing, 0);
    if (packing->kind == LINALG_UNPACK && op->kind == TENSOR_EXTRACT_SLICE)
        return is_leading_part(op) && needs_same_tiles(packing, result(op, 0)->type)
                   ? unpacked(op, source, blocks_of(packing))
                   : NULL;
    if (!is_permuting_copy(op, &order))
        return NULL;
    if (packing->kind == LINALG_UNPACK)
        return unpacked(op, source, moved_blocks(packing, ints_inverse(order)));
    return keeps_tiles_last(packing, order)
               ? repacked(op, source, permuted_blocks(packing, order), packing_of(packing).padding)
               : NULL;
}

bool absorb_into_packing(Op *op, Diagnostic *why)
{
    if (!is_packing(op))
        return refuse(why, op, "expected linalg.pack or linalg.unpack, found %s", op->name);
    Value *merged = operand(op, 0)->op ? absorb_producer(op, operand(op, 0)->op) : NULL;
    if (merged)
        return replace_by_refined(op, VALUES(merged));
    Use *use = has_one_use(result(op, 0)) ? result(op, 0)->uses : NULL;
    merged = use && !use_index(use) ? absorb_consumer(op, use->user) : NULL;
    return merged ? replace_by_refined(use->user, VALUES(merged))
                  : refuse(why, op, "no pad, slice or transpose next to it fits its tiles");
}
