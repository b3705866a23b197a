/*
 *   %c = matmul ins(%a, %b) outs(%init)   =>   %low = matmul ins(%a[:4], %b) outs(%init[:4])
 *                                              %half = insert %low into %init
 *                                              %high = matmul ins(%a[4:], %b) outs(%half[4:])
 *                                              %c = insert %high into %half
 */
#include "transform/split/split.h"

#include "analysis/bounds.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/size_checks.h"
#include "transform/common/sizes.h"
#include "transform/tile/tile_op.h"

typedef VEC(Tile) Tiles;

static Tiles cut_into_parts(const Structured *s, int dim, Exprs chunks)
{
    Tile whole = whole_tile(s);
    Expr *zero = expr_constant(0), *extent = index_simplify(whole.sizes.at[dim]);
    Expr *start = zero, *total = zero;
    Tiles parts = {0};
    for (int i = 0; i <= chunks.count; i++) {
        Expr *end = extent;
        if (i < chunks.count) {
            total = expr_add(total, index_simplify(expr_max(chunks.at[i], zero)));
            end = index_simplify(expr_min(total, extent));
        }
        PUSH(parts, tile_with(whole, dim, start, index_simplify(expr_sub(end, start))));
        LAST(parts).unsure = loop_bit(dim);
        start = end;
    }
    return parts;
}

/* The map on a slice of a reversed dim holds the slice's size, which must then be a constant. */
static bool can_slice(const Structured *s, int index, int dim, Tiles parts)
{
    Cutting cutting = cutting_of(s, index, loop_bit(dim), 0);
    if (cutting != CUTS_STATICALLY)
        return cutting == CUTS_ANYWHERE;
    for (int loop = 0; loop < s->num_loops; loop++)
        if (cutting_of(s, index, loop_bit(loop), 0) == CUTS_STATICALLY)
            for (int i = 0; i < parts.count; i++)
                if (!expr_is_constant(parts.at[i].sizes.at[loop]))
                    return false;
    return true;
}

static bool check_parts(const Context *context, const Structured *s, int dim, Tiles parts,
                        Diagnostic *why)
{
    if (ints_find(static_values(loop_extents(s)), 0) >= 0)
        return refuse(why, s->op, "it has no iterations");
    if (s->op->num_results && s->op->num_results != s->num_inits)
        return refuse(why, s->op, "it writes both tensors and memrefs");
    for (int i = s->num_inputs; i < s->maps.count; i++)
        if (!can_slice(s, i, dim, parts))
            return refuse(why, s->op,
                          "a part of operand %d is not a slice of it: split only a loop that its "
                          "map follows linearly, with static sizes where it runs backwards",
                          i);
    /* Each part runs to its end before the next, as if `dim` were the outermost loop. */
    return can_reorder_loops(context, s, complete_order(INTS(dim), s->num_loops), why);
}

/* Updates `outputs`, the tensors that hold the results so far. */
static Op *build_part(Builder *at, const Structured *s, Tile part, Values outputs)
{
    Values given = ZEROED(Values, s->maps.count);
    for (int i = 0; i < outputs.count; i++)
        given.at[s->num_inputs + i] =
            build_slice(at, outputs.at[i], operand_slice(s, s->num_inputs + i, part));
    Op *op = build_tile(at, s, part, given);
    for (int i = 0; i < outputs.count; i++)
        outputs.at[i] = build_insert_slice(at, result(op, i), outputs.at[i],
                                           operand_slice(s, s->num_inputs + i, part));
    return op;
}

bool split_op(const Context *context, Op *op, int64_t dim, Exprs chunks, Ops *parts,
              Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    if (dim < 0 || dim >= s.num_loops)
        return refuse(why, op, "it has no dim %lld, only %d loops", (long long)dim, s.num_loops);
    Tiles tiles = cut_into_parts(&s, (int)dim, chunks);
    Ints filled = {0};
    for (int i = 0; i < tiles.count; i++)
        if (!expr_is(tiles.at[i].sizes.at[dim], 0))
            PUSH(filled, i);
    *parts = ZEROED(Ops, tiles.count);
    if (filled.count < 2) {
        parts->at[filled.count ? filled.at[0] : 0] = op;
        return true;
    }
    if (!check_parts(context, &s, (int)dim, tiles, why))
        return false;

    build_size_checks(op);
    for (int i = 0; i < s.num_inputs; i++)
        if (!can_slice(&s, i, (int)dim, tiles))
            s = structured_of(op = fetch_in_body(op, i));
    Values outputs = operand_range(op, s.num_inputs, op->num_results);
    for (int i = 0; i < filled.count; i++)
        parts->at[filled.at[i]] =
            build_part(builder_before(op), &s, tiles.at[filled.at[i]], outputs);
    replace_op(op, outputs);
    return true;
}

Expr *whole_multiples(Expr *extent, int64_t unit)
{
    return expr_times(expr_binary(EXPR_FLOORDIV, extent, expr_constant(unit)), unit);
}
