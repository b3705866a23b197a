#include "transform/tile/tile_op.h"

#include "analysis/bounds.h"
#include "transform/common/build_index.h"
#include "transform/common/reindex.h"

Tile whole_tile(const Structured *s)
{
    return (Tile){.offsets = constant_exprs(ints_filled(s->num_loops, 0)),
                  .sizes = loop_extents(s)};
}

Tile tile_with(Tile tile, int loop, Expr *offset, Expr *size)
{
    Tile part = {exprs_copy(tile.offsets), exprs_copy(tile.sizes), tile.cut | loop_bit(loop),
                 tile.unsure};
    part.offsets.at[loop] = offset;
    part.sizes.at[loop] = size;
    return part;
}

Tile tile_for_slice(const Structured *s, int index, Slice slice)
{
    Tile tile = whole_tile(s);
    Ints loops = map_dims(s->maps.at[index]);
    for (int dim = 0; dim < loops.count; dim++) {
        Expr *offset = slice.offsets.at[dim], *size = slice.sizes.at[dim];
        int loop = (int)loops.at[dim];
        if (loop < 0 || (expr_is(offset, 0) && (size == tile.sizes.at[loop] ||
                                                size == extent_of(operand(s->op, index), dim))))
            continue;
        tile = tile_with(tile, loop, offset, size);
        if (!is_at_most(expr_constant(1), size))
            tile.unsure |= loop_bit(loop);
    }
    return tile;
}

static Cutting cutting_of_dim(Expr *position, LoopSet cut, LoopSet single)
{
    if (position->kind == EXPR_DIM || !(loops_in(position) & cut))
        return CUTS_ANYWHERE;
    Sum sum = sum_of(position);
    Cutting cutting = CUTS_ANYWHERE;
    for (int i = 0; i < sum.terms.count; i++) {
        if (!(loops_in(sum.terms.at[i].atom) & ~single))
            continue;
        if (sum.terms.at[i].atom->kind != EXPR_DIM)
            return CUTS_NOWHERE;
        if (sum.terms.at[i].factor < 0)
            cutting = CUTS_STATICALLY;
    }
    return cutting;
}

Cutting cutting_of(const Structured *s, int index, LoopSet cut, LoopSet single)
{
    Cutting worst = CUTS_ANYWHERE;
    for (int dim = 0; dim < s->maps.at[index]->count; dim++) {
        Cutting cutting = cutting_of_dim(s->maps.at[index]->results[dim], cut, single);
        worst = cutting > worst ? cutting : worst;
    }
    return worst;
}

Op *fetch_in_body(Op *op, int input)
{
    op = generalize(op);
    Structured s = structured_of(op);
    Value *source = operand(op, input);
    Builder *inside = builder_at_start(s.body, op->location);
    Exprs point = ZEROED(Exprs, s.num_loops), extents = loop_extents(&s);
    for (int loop = 0; loop < s.num_loops; loop++)
        point.at[loop] = expr_value(build_loop_index(inside, loop));
    Values indices = build_indices(inside, map_apply(s.maps.at[input], point));
    replace_uses(s.body->arguments.at[input], build_load(inside, source, indices));

    /* The operand stays, unread, where it is what gives some loop its extent. */
    Exprs plain = exprs_copy(map_results(s.maps.at[input]));
    Slice rest = whole_slice(source);
    for (int dim = 0; dim < plain.count; dim++) {
        if (plain.at[dim]->kind == EXPR_DIM) {
            rest.sizes.at[dim] = extents.at[plain.at[dim]->number];
            continue;
        }
        plain.at[dim] = expr_constant(0);
        rest.sizes.at[dim] = index_simplify(expr_min(rest.sizes.at[dim], expr_constant(1)));
    }
    set_operand(op, input, build_slice(builder_before(op), source, rest));
    return with_map(op, input, affine_map(s.num_loops, 0, plain));
}

/* Where a linear position is lowest (or highest) in the tile, counted from the tile's corner. */
static Expr *extreme(Sum position, Tile tile, bool highest)
{
    Expr *found = expr_constant(0);
    for (int i = 0; i < position.terms.count; i++) {
        Term term = position.terms.at[i];
        if (term.atom->kind != EXPR_DIM || (term.factor > 0) != highest)
            continue;
        /* The lowest enters the tile's map, which cannot hold a size that only may be 1. */
        Expr *size = tile.sizes.at[term.atom->number];
        if (term.factor > 0 || !is_at_most(size, expr_constant(1)))
            found = expr_add(found, expr_times(expr_plus(size, -1), term.factor));
    }
    return found;
}

static bool may_be_empty(Tile tile, Expr *position)
{
    LoopSet loops = position->kind == EXPR_DIM ? 0 : loops_in(position) & (~tile.cut | tile.unsure);
    for (int loop = 0; loop < tile.sizes.count; loop++)
        if (has_loop(loops, loop) && !is_at_most(expr_constant(1), tile.sizes.at[loop]))
            return true;
    return false;
}

Slice operand_slice(const Structured *s, int index, Tile tile)
{
    Slice slice = whole_slice(operand(s->op, index));
    for (int dim = 0; dim < slice.sizes.count; dim++) {
        Expr *position = s->maps.at[index]->results[dim], *extent = slice.sizes.at[dim];
        if (!(loops_in(position) & tile.cut))
            continue;
        Sum sum = sum_of(position);
        Expr *low = extreme(sum, tile, false);
        Expr *offset = expr_add(expr_substitute(position, tile.offsets, (Exprs){0}), low);
        Expr *size = expr_plus(expr_sub(extreme(sum, tile, true), low), 1);
        /* An empty window touches nothing, so its operand may be too small for the slice. */
        if (may_be_empty(tile, position)) {
            offset = expr_min(offset, extent);
            size = expr_max(expr_min(size, expr_sub(extent, offset)), expr_constant(0));
        }
        slice.offsets.at[dim] = offset;
        slice.sizes.at[dim] = index_simplify(size);
    }
    return slice;
}

/* A slice starts at the lowest position, so 9 - i on a tile of 4 becomes 3 - i. */
static AffineMap *map_on_slice(AffineMap *map, Tile tile)
{
    Exprs results = exprs_copy(map_results(map));
    for (int dim = 0; dim < results.count; dim++) {
        if (results.at[dim]->kind == EXPR_DIM || !(loops_in(results.at[dim]) & tile.cut))
            continue;
        Sum sum = sum_of(results.at[dim]);
        Expr *shift = expr_plus(extreme(sum, tile, false), sum.constant);
        for (int i = 0; i < sum.terms.count; i++)
            if (sum.terms.at[i].atom->kind != EXPR_DIM)
                shift = expr_add(shift, expr_times(sum.terms.at[i].atom, sum.terms.at[i].factor));
        if (!expr_is(shift, 0))
            results.at[dim] = expr_sub(results.at[dim], shift);
    }
    return affine_map(map->num_dims, 0, results);
}

static void offset_indices(Op *generic, Tile tile)
{
    Exprs loops = exprs_copy(tile.offsets);
    for (int loop = 0; loop < loops.count; loop++)
        loops.at[loop] = expr_add(loops.at[loop], expr_dim(loop));
    reindex_body(op_body(generic), loops, structured_of(generic).num_loops);
}

/* An input that is also an init, element for element, shares its slice and so its buffer. */
static Value *shared_with_init(const Structured *s, int input, Values operands)
{
    for (int i = s->num_inputs; i < s->maps.count && !sequential_loops(s); i++)
        if (operand(s->op, i) == operand(s->op, input) && s->maps.at[i] == s->maps.at[input])
            return operands.at[i];
    return NULL;
}

Value *build_operand_tile(Builder *at, const Structured *s, int index, Tile tile)
{
    Value *whole = operand(s->op, index);
    return is_tensor(whole->type) || is_memref(whole->type)
               ? build_slice(at, whole, operand_slice(s, index, tile))
               : whole;
}

Op *build_tile(Builder *at, const Structured *s, Tile tile, Values given)
{
    Values operands = ZEROED(Values, s->maps.count);
    for (int n = 0; n < operands.count; n++) {
        int i = (n + s->num_inputs) % operands.count;
        operands.at[i] =
            given.at[i] || i >= s->num_inputs ? given.at[i] : shared_with_init(s, i, operands);
        if (!operands.at[i])
            operands.at[i] = build_operand_tile(at, s, i, tile);
    }
    Values inits = {operands.at + s->num_inputs, s->num_inits, 0};
    Op *op = build_clone_with(at, s->op, operands, structured_result_types(inits));
    for (int i = 0; i < op->num_results; i++)
        result(op, i)->name = NULL;
    if (index_ops_of(s).count) {
        op = generalize(op);
        offset_indices(op, tile);
    }
    for (int i = 0; i < s->maps.count; i++) {
        AffineMap *map = map_on_slice(s->maps.at[i], tile);
        if (map != s->maps.at[i])
            op = with_map(op, i, map);
    }
    return op;
}
