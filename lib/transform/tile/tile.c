/*
 *   %c = matmul ins(%a, %b) outs(%init)   =>   %c = for i = 0 to 10 step 4, carrying %init
 *                                                     %t = matmul ins(%a[i], %b) outs(%init[i])
 *                                                     insert %t at i
 */
#include "transform/tile/tile.h"

#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/tile/tile_op.h"

typedef struct {
    Structured s;
    Tiling tiling;
    Exprs extents;
    Ints loops; /* those that are tiled, outermost first */
    Tiled *tiled;
} Nest;

/* Where the recursion stands. */
typedef struct {
    int level;
    Tile tile;
    Values outputs; /* the tensors being updated, which hold `window` of the results */
    Tile window;
    bool is_tail;
} Place;

static Values build_level(const Nest *nest, Builder *at, Place place);

static Slice slice_in_window(const Nest *nest, int init, const Place *place)
{
    int index = nest->s.num_inputs + init;
    Slice slice = operand_slice(&nest->s, index, place->tile);
    Slice window = operand_slice(&nest->s, index, place->window);
    for (int dim = 0; dim < slice.offsets.count; dim++)
        slice.offsets.at[dim] = expr_sub(slice.offsets.at[dim], window.offsets.at[dim]);
    return slice;
}

static Values build_innermost(const Nest *nest, Builder *at, Place place)
{
    Values given = ZEROED(Values, nest->s.maps.count);
    for (int i = 0; i < place.outputs.count; i++)
        given.at[nest->s.num_inputs + i] = place.outputs.at[i];
    Op *op = build_tile(at, &nest->s, place.tile, given);
    if (place.is_tail)
        tag_as_tail(op);
    PUSH(nest->tiled->tiles, op);
    return op_results(op);
}

static const char *index_name(const Nest *nest, int loop)
{
    static const char *const parallel[] = {"i", "j", "m", "n"}, *const reduction[] = {"k", "l",
                                                                                      "r"};
    bool reduces = is_reduction(&nest->s, loop);
    int position = 0;
    for (int earlier = 0; earlier < loop; earlier++)
        position += is_reduction(&nest->s, earlier) == reduces;
    return reduces ? reduction[position % COUNT_OF(reduction)]
                   : parallel[position % COUNT_OF(parallel)];
}

static const char *loop_tag(const Nest *nest, int level)
{
    return level < nest->tiling.loop_tags.count ? nest->tiling.loop_tags.at[level] : NULL;
}

static Place next_level(Place place, int loop, Expr *offset, Expr *size)
{
    place.level++;
    place.tile = tile_with(place.tile, loop, offset, size);
    return place;
}

static Values build_loop(const Nest *nest, Builder *at, Place place, Expr *lower, Expr *upper)
{
    int loop = (int)nest->loops.at[place.level];
    Expr *step = nest->tiling.sizes.at[loop];
    Values bounds = build_indices(at, EXPRS(lower, upper, step));
    Op *op = build_for(at, bounds.at[0], bounds.at[1], bounds.at[2], place.outputs);
    set_tag(op, loop_tag(nest, place.level));
    if (place.is_tail)
        tag_as_tail(op);
    PUSH(nest->tiled->loops, op);
    Expr *index = expr_value(named(for_index(op), index_name(nest, loop)));
    Expr *span = expr_sub(upper, lower);
    bool is_one_tile = expr_is_constant(span) && is_at_most(span, step);
    place = next_level(place, loop, is_one_tile ? lower : index,
                       is_one_tile ? span : index_simplify(expr_min(step, expr_sub(upper, index))));
    place.outputs = for_carried_values(op);
    for (int i = 0; i < place.outputs.count; i++)
        named(place.outputs.at[i], is_reduction(&nest->s, loop) ? "partial" : "out");
    Builder *inside = builder_at_end(op_body(op), at->location);
    /* A first yield lets the analyses see that the carried tensors keep their sizes. */
    inside->before = build_yield(inside, place.outputs);
    set_operands(op_body(op)->last, build_level(nest, inside, place));
    return op_results(op);
}

static Values build_loops(const Nest *nest, Builder *at, Place place)
{
    int loop = (int)nest->loops.at[place.level];
    Expr *extent = nest->extents.at[loop], *zero = expr_constant(0);
    Expr *rest = index_simplify(expr_binary(EXPR_MOD, extent, nest->tiling.sizes.at[loop]));
    Expr *split = expr_sub(extent, rest);
    if (!has_loop(nest->tiling.peeled, loop) || expr_is(rest, 0) || expr_is(split, 0))
        return build_loop(nest, at, place, zero, extent);
    place.outputs = build_loop(nest, at, place, zero, split);
    place.is_tail = true;
    if (expr_is_constant(rest))
        return build_level(nest, at, next_level(place, loop, split, rest));
    return build_loop(nest, at, place, split, extent);
}

/* Outputs are sliced round the op, and also round a reduction's loop, which then carries a tile. */
static Values build_level(const Nest *nest, Builder *at, Place place)
{
    bool is_innermost = place.level == nest->loops.count;
    if (!is_innermost && !has_loop(sequential_loops(&nest->s), nest->loops.at[place.level]))
        return build_loops(nest, at, place);
    Place inner = place;
    inner.window = place.tile;
    inner.outputs = ZEROED(Values, place.outputs.count);
    for (int i = 0; i < place.outputs.count; i++)
        inner.outputs.at[i] =
            build_slice(at, place.outputs.at[i], slice_in_window(nest, i, &place));
    Values results = is_innermost ? build_innermost(nest, at, inner) : build_loops(nest, at, inner);
    for (int i = 0; i < results.count; i++)
        results.at[i] = build_insert_slice(at, results.at[i], place.outputs.at[i],
                                           slice_in_window(nest, i, &place));
    return results;
}

static LoopSet single_loops(const Nest *nest)
{
    LoopSet single = 0;
    for (int loop = 0; loop < nest->s.num_loops; loop++)
        if (expr_is(nest->tiling.sizes.at[loop], 1) || expr_is(nest->extents.at[loop], 1))
            single |= loop_bit(loop);
    return single;
}

/* The tiled nest meets the points along `loops` in the same order as the op. */
static bool keeps_order(const Nest *nest, LoopSet loops)
{
    Ints digits = {0};
    for (int i = 0; i < nest->loops.count; i++) {
        int64_t loop = nest->loops.at[i];
        if (has_loop(loops, loop) &&
            !is_at_most(nest->extents.at[loop], nest->tiling.sizes.at[loop]))
            PUSH(digits, 2 * loop);
    }
    for (int loop = 0; loop < nest->s.num_loops; loop++)
        if (has_loop(loops & ~single_loops(nest), loop))
            PUSH(digits, 2 * loop + 1);
    for (int i = 1; i < digits.count; i++)
        if (digits.at[i] < digits.at[i - 1])
            return false;
    return true;
}

static LoopSet cut_loops(const Nest *nest)
{
    LoopSet cut = 0;
    for (int i = 0; i < nest->loops.count; i++)
        cut |= loop_bit(nest->loops.at[i]);
    return cut;
}

/* The loops that share a dim of this operand with one that runs backwards. */
static LoopSet reversed_loops(const Nest *nest, int index)
{
    LoopSet loops = 0;
    for (int loop = 0; loop < nest->s.num_loops; loop++)
        if (cutting_of(&nest->s, index, loop_bit(loop), single_loops(nest)) == CUTS_STATICALLY)
            loops |= loop_bit(loop);
    return loops;
}

/* Peeling is what gives every tile of a reversed dim a static size. */
static bool can_slice(Nest *nest, int index)
{
    Cutting cutting = cutting_of(&nest->s, index, cut_loops(nest), single_loops(nest));
    if (cutting != CUTS_STATICALLY)
        return cutting == CUTS_ANYWHERE;
    LoopSet reversed = reversed_loops(nest, index);
    for (int loop = 0; loop < nest->s.num_loops; loop++)
        if (has_loop(reversed, loop) && !(expr_is_constant(nest->extents.at[loop]) &&
                                          expr_is_constant(nest->tiling.sizes.at[loop])))
            return false;
    nest->tiling.peeled |= reversed;
    return true;
}

static bool check_nest(const Context *context, Nest *nest, Diagnostic *why)
{
    const Structured *s = &nest->s;
    if (!nest->loops.count)
        return refuse(why, s->op, "no loop has a tile size; the op has %d loops", s->num_loops);
    if (ints_find(static_values(nest->extents), 0) >= 0)
        return refuse(why, s->op, "it has no iterations");
    if (s->op->num_results && s->op->num_results != s->num_inits)
        return refuse(why, s->op, "it writes both tensors and memrefs");
    if (!keeps_order(nest, ~(LoopSet)0) && !has_independent_points(s, why))
        return false;
    if (!keeps_order(nest, sequential_loops(s)) && !can_reorder_reduction(context, s, why))
        return false;
    for (int i = 0; i < s->maps.count; i++)
        if (!can_slice(nest, i) && i >= s->num_inputs)
            return refuse(why, s->op,
                          "a tile of operand %d is not a slice of it: tile only loops that its map "
                          "follows linearly, with static sizes where it runs backwards",
                          i);
    int remainders = 0;
    for (int i = 0; i < nest->loops.count; i++) {
        int64_t loop = nest->loops.at[i];
        remainders +=
            has_loop(nest->tiling.peeled, loop) &&
            !expr_is(expr_binary(EXPR_MOD, nest->extents.at[loop], nest->tiling.sizes.at[loop]), 0);
    }
    return remainders <= MAX_PEELED ||
           refuse(why, s->op, "cannot peel more than %d loops at once", MAX_PEELED);
}

static Nest describe_nest(Op *op, Tiling tiling, Tiled *tiled)
{
    Nest nest = {.s = structured_of(op), .tiling = tiling, .tiled = tiled};
    nest.extents = loop_extents(&nest.s);
    nest.tiling.sizes = exprs_copy(tiling.sizes);
    for (int i = 0; i < nest.s.num_loops; i++) {
        int64_t loop = tiling.order.count ? tiling.order.at[i] : i;
        nest.extents.at[loop] = index_simplify(nest.extents.at[loop]);
        if (expr_is(tiling.sizes.at[loop], 0))
            continue;
        PUSH(nest.loops, loop);
        /* A size that is only known at run time may be 0 or less, and a loop must advance. */
        nest.tiling.sizes.at[loop] =
            index_simplify(expr_max(tiling.sizes.at[loop], expr_constant(1)));
    }
    return nest;
}

bool tile_op(const Context *context, Op *op, Tiling tiling, Tiled *tiled, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    *tiled = (Tiled){0};
    Nest nest = describe_nest(op, tiling, tiled);
    if (!check_nest(context, &nest, why))
        return false;

    build_size_checks(op);
    for (int i = 0; i < nest.s.num_inputs; i++)
        if (!can_slice(&nest, i))
            nest.s = structured_of(op = fetch_in_body(op, i));
    Tile whole = whole_tile(&nest.s);
    whole.sizes = nest.extents;
    Place place = {.tile = whole, .window = whole};
    place.outputs = operand_range(op, nest.s.num_inputs, op->num_results);
    replace_op(op, build_level(&nest, builder_before(op), place));
    return true;
}

Tiling planned_tiling(Level level)
{
    return (Tiling){
        .sizes = constant_exprs(level.sizes), .order = level.order, .peeled = ~(LoopSet)0};
}
