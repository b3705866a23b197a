/* Tilings whose sizes are chosen so that no tile is ragged. */
#include <inttypes.h>

#include "analysis/bounds.h"
#include "support/integer.h"
#include "transform/tile/nest.h"

static Expr *divided(ExprKind kind, Expr *dividend, Expr *divisor)
{
    return index_simplify(expr_binary(kind, dividend, divisor));
}

Chunks multi_size_chunks(Expr *extent, int64_t target, int64_t divisor)
{
    Expr *one = expr_constant(1);
    Expr *units = divided(EXPR_FLOORDIV, extent, expr_constant(divisor));
    Expr *tiles = divided(EXPR_CEILDIV, units, expr_constant(ceil_div(target, divisor)));
    tiles = index_simplify(expr_max(tiles, one));
    Expr *low = expr_times(divided(EXPR_FLOORDIV, units, tiles), divisor);
    Expr *first = expr_mul(expr_sub(tiles, divided(EXPR_MOD, units, tiles)), low);
    /* Only an empty extent makes `low` 0, which is no step for a loop. */
    low = index_simplify(expr_max(low, expr_constant(divisor)));
    Chunks chunks = {0};
    PUSH(chunks, (Chunk){first, low});
    PUSH(chunks, (Chunk){expr_sub(extent, first), expr_plus(low, divisor)});
    return chunks;
}

static int64_t power_of_two_below(int64_t limit)
{
    int64_t power = 1;
    while (2 * power < limit)
        power *= 2;
    return power < limit ? power : 0;
}

Chunks continuous_chunks(Expr *extent, int64_t target)
{
    Chunks chunks = {0};
    for (int64_t size = target; size; size = power_of_two_below(size)) {
        Expr *rest = divided(EXPR_MOD, extent, expr_constant(size));
        if (rest != extent)
            PUSH(chunks, (Chunk){expr_sub(extent, rest), expr_constant(size)});
        extent = rest;
    }
    return chunks;
}

static bool find_extent(Op *op, int64_t dim, Expr **extent, Diagnostic *why)
{
    if (!expect_tileable(op, why))
        return false;
    Exprs extents = tileable_of(op).extents;
    *extent = dim < extents.count ? extents.at[dim] : NULL;
    return *extent ||
           refuse(why, op, "it has no loop %" PRId64 ", only %d loops", dim, extents.count);
}

/* To the checks, the loop's tile size is the largest that any chunk has. */
static TileNest chunked_nest(Op *op, ExactTiling how, Chunks chunks, Tiled *tiled)
{
    Tiling tiling = {.sizes = constant_exprs(ints_filled(tileable_of(op).extents.count, 0)),
                     .loop_tags = how.loop_tags};
    Expr *largest = expr_constant(1);
    Chunks used = {0};
    for (int i = 0; i < chunks.count; i++) {
        if (expr_is(chunks.at[i].length, 0))
            continue;
        PUSH(used, chunks.at[i]);
        largest = expr_max(largest, chunks.at[i].tile_size);
    }
    tiling.sizes.at[how.dim] = largest;
    TileNest nest = describe_nest(op, tiling, tiled);
    nest.chunks = used;
    return nest;
}

bool tile_multi_size(const Context *context, Op *op, ExactTiling how, Tiled *tiled, Diagnostic *why)
{
    Expr *extent;
    if (!find_extent(op, how.dim, &extent, why))
        return false;
    TileNest nest =
        chunked_nest(op, how, multi_size_chunks(extent, how.target_size, how.divisor), tiled);
    PUSH(nest.promises,
         (Promise){divided(EXPR_MOD, extent, expr_constant(how.divisor)), expr_constant(0), true,
                   formatted("the divisor %" PRId64 " does not divide the extent of loop %" PRId64,
                             how.divisor, how.dim)});
    return replace_by_nest(context, &nest, why);
}

bool tile_continuous(const Context *context, Op *op, ExactTiling how, Tiled *tiled, Diagnostic *why)
{
    Expr *extent;
    if (!find_extent(op, how.dim, &extent, why))
        return false;
    TileNest nest = chunked_nest(op, how, continuous_chunks(extent, how.target_size), tiled);
    return replace_by_nest(context, &nest, why);
}

bool scalarize(const Context *context, Op *op, Strings loop_tags, Tiled *tiled, Diagnostic *why)
{
    if (!expect_tileable(op, why))
        return false;
    Ints sizes = static_values(tileable_of(op).extents);
    for (int loop = 0; loop < sizes.count; loop++)
        sizes.at[loop] = sizes.at[loop] == DYNAMIC;
    Tiling tiling = {.sizes = constant_exprs(sizes), .loop_tags = loop_tags};
    if (ints_find(sizes, 1) >= 0)
        return tile_op(context, op, tiling, tiled, why);
    *tiled = (Tiled){0};
    PUSH(tiled->tiles, op);
    return true;
}
