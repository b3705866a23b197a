/*
 * A slice in a loop with no trips may lie anywhere. A copy that is made above such a loop must
 * still read nothing outside its source.
 */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "transform/common/size_checks.h"
#include "transform/pad/pad.h"

/* The checks of an op's sizes stand just before its loops. */
enum { MAX_SEARCHED_OPS = 256 };

/* The comparisons that size checks have shown to be equalities by the time that `op` runs. */
static Ops checked_equalities(const Op *op)
{
    Ops equalities = {0};
    for (int i = 0; i < MAX_SEARCHED_OPS && op->kind != FUNC_FUNC && op->block; i++) {
        op = op->previous ? op->previous : op_parent(op);
        Op *comparison = op->kind == CF_ASSERT && op_attr(op, SIZE_CHECK_ATTR)
                             ? defined_by(operand(op, 0), ARITH_CMPI)
                             : NULL;
        if (comparison && attr_int(op_attr(comparison, "predicate")) == CMPI_EQ)
            PUSH(equalities, comparison);
    }
    return equalities;
}

static void add_once(Exprs *exprs, Expr *expr)
{
    for (int i = 0; i < exprs->count; i++)
        if (exprs->at[i] == expr)
            return;
    PUSH(*exprs, expr);
}

/* `size`, and all that it is known to equal at `op`. */
static Exprs equal_sizes(Expr *size, const Op *op)
{
    Ops equalities = checked_equalities(op);
    Exprs sizes = {0};
    PUSH(sizes, size);
    for (int i = 0; i < sizes.count; i++)
        for (int j = 0; j < equalities.count; j++)
            for (int side = 0; side < 2; side++)
                if (index_of(operand(equalities.at[j], side)) == sizes.at[i])
                    add_once(&sizes, index_of(operand(equalities.at[j], !side)));
    return sizes;
}

static bool fits_extent(Slice slice, int dim, Expr *extent)
{
    bool is_whole = expr_is(slice.offsets.at[dim], 0) && slice.sizes.at[dim] == extent &&
                    expr_is(slice.strides.at[dim], 1);
    return is_whole || slice_fits(slice, dim, extent);
}

static bool is_inside_along(const PaddedTile *tile, int dim, const Op *place)
{
    Exprs extents = equal_sizes(extent_of(tile->source, dim), place);
    for (int i = 0; i < extents.count; i++)
        if (fits_extent(tile->slice, dim, extents.at[i]))
            return true;
    return false;
}

bool is_inside_source(const PaddedTile *tile, const Op *place)
{
    for (int dim = 0; dim < tile->slice.sizes.count; dim++)
        if (!is_inside_along(tile, dim, place))
            return false;
    return true;
}

/* The nest repeats the loops that move the tile, so only the others can make it run in vain. */
static bool may_run_in_vain(const PaddedTile *tile, Ops loops)
{
    Ints varies = varying_loops(tile, loops);
    for (int i = 0; i < loops.count; i++)
        if (!varies.at[i] && !runs_at_least_once(loops.at[i]))
            return true;
    return false;
}

/* The dims along which a copy above `loops` might read outside the source. */
static Ints unsafe_dims(const PaddedTile *tile, Ops loops)
{
    Ints dims = {0};
    if (!may_run_in_vain(tile, loops))
        return dims;
    for (int dim = 0; dim < tile->slice.sizes.count; dim++)
        if (!is_inside_along(tile, dim, LAST(loops)))
            PUSH(dims, dim);
    return dims;
}

bool can_cut_to_source(const PaddedTile *tile, Ops loops)
{
    Ints dims = unsafe_dims(tile, loops);
    for (int i = 0; i < dims.count; i++)
        if (!expr_is(tile->slice.strides.at[dims.at[i]], 1) ||
            ints_find(tile->kept, dims.at[i]) < 0)
            return false;
    return true;
}

static Expr *not_negative(Expr *expr)
{
    return index_simplify(expr_max(expr, expr_constant(0)));
}

PaddedTile cut_to_source(PaddedTile tile, Ops loops)
{
    Ints dims = unsafe_dims(&tile, loops);
    tile.slice = slice_copy(tile.slice);
    tile.sizes = exprs_copy(tile.sizes);
    for (int i = 0; i < dims.count; i++) {
        int dim = (int)dims.at[i];
        Expr **offset = &tile.slice.offsets.at[dim], **size = &tile.slice.sizes.at[dim];
        Expr **padded = &tile.sizes.at[ints_find(tile.kept, dim)];
        Expr *extent = extent_of(tile.source, dim);
        *offset = index_simplify(expr_min(not_negative(*offset), extent));
        *size = not_negative(expr_min(*size, expr_sub(extent, *offset)));
        *padded = not_negative(*padded);
    }
    return tile;
}
