/*
 * linalg.pack and unpack as loops that move one tile at a time, so that each element is written
 * once and no padded copy of the whole tensor is made.
 *
 *   for i = 0 to 10 step 4: packed[i / 4][:rows] = plain[i : i + rows]; fill packed[i / 4][rows:]
 */
#include "analysis/bounds.h"
#include "dialect/linalg/pack.h"
#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "transform/common/padding.h"
#include "transform/common/size_checks.h"
#include "transform/expand/composite.h"
#include "transform/lower_loops/nest.h"

/* One tile on both sides. Without the dims that count tiles, the packed one has the plain rank. */
typedef struct {
    Nest nest;
    Slice plain, packed;
    Ints kept;       /* the packed dims that a tile has */
    Ints plain_dims; /* per kept dim, the plain one that it lies along */
} TileMove;

/* What the packed dim that steps through a plain dim must hold. */
static Expr *needed_size(const Packing *packing, int dim)
{
    Expr *extent = extent_of(packing->plain, (int)packing->outer_dims.at[dim]);
    int tiled = ints_find(packing->tiled_dims, packing->outer_dims.at[dim]);
    if (tiled < 0)
        return extent;
    return expr_binary(EXPR_CEILDIV, extent, expr_constant(packing->tiles.constants.at[tiled]));
}

static void step_through(TileMove *move, const Packing *packing, int dim, int64_t size)
{
    int64_t plain_dim = packing->outer_dims.at[dim];
    Expr *extent = move->plain.sizes.at[plain_dim], *tile = expr_constant(size),
         *offset = expr_constant(0);
    if (!expr_is_constant(extent) || !expr_is(needed_size(packing, dim), 1)) {
        Values bounds = build_indices(move->nest.at, EXPRS(offset, extent, tile));
        Op *loop = nest_loop(&move->nest, bounds.at[0], bounds.at[1], bounds.at[2]);
        offset = expr_value(named(for_index(loop), "tile"));
    }
    move->plain.offsets.at[plain_dim] = offset;
    move->plain.sizes.at[plain_dim] = index_simplify(expr_min(tile, expr_sub(extent, offset)));
    move->packed.offsets.at[dim] = expr_binary(EXPR_FLOORDIV, offset, tile);
    move->packed.sizes.at[dim] = expr_constant(1);
}

static TileMove open_move(Op *op, const Packing *packing)
{
    TileMove move = {
        .nest = open_nest(builder_before(op), (Exprs){0}, (Ints){0}, VALUES(operand(op, 1))),
        .plain = slice_copy(whole_slice(packing->plain)),
        .packed = slice_copy(whole_slice(packing->packed))};
    int rank = packing->outer_dims.count;
    for (int dim = 0; dim < packing->packed->type->rank; dim++) {
        int64_t plain_dim =
            dim < rank ? packing->outer_dims.at[dim] : packing->tiled_dims.at[dim - rank];
        int tiled = ints_find(packing->tiled_dims, plain_dim);
        if (dim < rank && tiled >= 0) {
            step_through(&move, packing, dim, packing->tiles.constants.at[tiled]);
            continue;
        }
        if (dim < rank)
            move.packed.sizes.at[dim] = move.plain.sizes.at[plain_dim];
        PUSH(move.kept, dim);
        PUSH(move.plain_dims, plain_dim);
    }
    return move;
}

/* The part of a packed tile that is not padding. */
static Slice real_part(const TileMove *move)
{
    Exprs sizes = ZEROED(Exprs, move->kept.count);
    for (int dim = 0; dim < sizes.count; dim++)
        sizes.at[dim] = move->plain.sizes.at[move->plain_dims.at[dim]];
    return slice_at(constant_exprs(ints_filled(sizes.count, 0)), sizes);
}

static Value *build_packed_tile(const TileMove *move, const Packing *packing)
{
    Builder *at = move->nest.at;
    Value *all = move->nest.carried.at[0];
    Slice real = real_part(move);
    Value *tile = build_reduced_slice(at, all, move->packed, move->kept);
    Value *from = build_slice(at, packing->plain, move->plain);
    Value *part = build_permuted(at, from, build_slice(at, tile, real), move->plain_dims);
    tile = build_insert_slice(at, part, tile, real);
    if (packing->padding)
        tile = build_border(at, tile, real, packing->padding);
    return build_insert_slice(at, tile, all, move->packed);
}

static Value *build_plain_tile(const TileMove *move, const Packing *packing)
{
    Builder *at = move->nest.at;
    Value *all = move->nest.carried.at[0];
    Value *tile = build_reduced_slice(at, packing->packed, move->packed, move->kept);
    Value *from = build_slice(at, tile, real_part(move));
    Value *into = build_slice(at, all, move->plain);
    Value *part = build_permuted(at, from, into, ints_inverse(move->plain_dims));
    return build_insert_slice(at, part, all, move->plain);
}

Value *expand_by_tiles(Op *op)
{
    Packing packing = packing_of(op);
    bool packs = op->kind == LINALG_PACK;
    if (dynamic_count(packing.tiles.constants) || !packing.tiled_dims.count ||
        ints_find(shape_of(packing.packed->type), 0) >= 0)
        return NULL;
    for (int dim = 0; packs && dim < packing.outer_dims.count; dim++)
        if (index_simplify(extent_of(packing.packed, dim)) !=
            index_simplify(needed_size(&packing, dim)))
            return NULL;
    for (int dim = 0; dim < packing.outer_dims.count; dim++)
        build_at_most_check(builder_before(op), needed_size(&packing, dim),
                            extent_of(packing.packed, dim),
                            "linalg.unpack has too few tiles for its result");
    TileMove move = open_move(op, &packing);
    Value *moved = packs ? build_packed_tile(&move, &packing) : build_plain_tile(&move, &packing);
    return replace_with_tensor(op, close_nest(&move.nest, VALUES(moved)).at[0]);
}
