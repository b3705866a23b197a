#include "transform/tile/tileable.h"

#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/pack.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/padding.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/tile/winograd.h"

bool is_tileable(const Op *op)
{
    return has_trait(op, STRUCTURED) || op->kind == TENSOR_PAD || op->kind == LINALG_PACK ||
           op->kind == LINALG_UNPACK || op->kind == LINALG_SOFTMAX || is_winograd(op);
}

bool expect_tileable(const Op *op, Diagnostic *why)
{
    return is_tileable(op) ||
           refuse(why, op,
                  "expected a structured linalg op, pad, pack, unpack or softmax, found %s",
                  op->name);
}

static Exprs low_padding(const Op *pad)
{
    return mixed_list(pad, "static_low", 1);
}

static Exprs high_padding(const Op *pad)
{
    return mixed_list(pad, "static_high", segment_start(pad, 2));
}

static Exprs padded_extents(const Op *pad)
{
    Exprs sizes = constant_exprs(shape_of(result(pad, 0)->type));
    Exprs low = low_padding(pad), high = high_padding(pad);
    for (int dim = 0; dim < sizes.count; dim++)
        if (expr_is(sizes.at[dim], DYNAMIC))
            sizes.at[dim] =
                expr_add(expr_add(low.at[dim], high.at[dim]), extent_of(operand(pad, 0), dim));
    return sizes;
}

Tileable tileable_of(Op *op)
{
    Tileable t = {.op = op, .is_structured = has_trait(op, STRUCTURED)};
    if (t.is_structured) {
        t.s = structured_of(op);
        t.extents = loop_extents(&t.s);
        t.sequential = sequential_loops(&t.s);
    } else if (is_winograd(op)) {
        t.extents = extents_of(operand(op, winograd_of(op).transformed));
        t.sequential = loop_bit(WINOGRAD_SIDES) - 1;
        for (int side = 0; op->kind == LINALG_WINOGRAD_INPUT && side < WINOGRAD_SIDES; side++)
            if (expr_is(t.extents.at[side], 1) &&
                expr_is_constant(t.extents.at[WINOGRAD_SIDES + side]))
                t.must_be_static |= loop_bit(WINOGRAD_SIDES + side);
    } else {
        t.extents = op->kind == TENSOR_PAD ? padded_extents(op) : extents_of(operand(op, 1));
    }
    if (op->kind == LINALG_PACK)
        t.extents.count = operand(op, 0)->type->rank;
    if (op->kind == LINALG_SOFTMAX)
        t.sequential = loop_bit(attr_int(op_attr(op, "dimension")));
    for (int loop = 0; loop < t.extents.count; loop++)
        t.extents.at[loop] = index_simplify(t.extents.at[loop]);
    return t;
}

bool has_separate_tiles(const Tileable *t, LoopSet cut, Diagnostic *why)
{
    Op *op = t->op;
    if (op->kind == TENSOR_PAD)
        return (uniform_padding(op) && is_pure(op)) ||
               refuse(why, op, "its padding is not one value that is known outside its region");
    if (is_winograd(op))
        return !(cut & t->sequential) ||
               refuse(why, op,
                      "the points of a patch are computed together: give loops 0 and 1 the size 0");
    if (cut & t->sequential)
        return refuse(why, op,
                      "each element depends on all of dim %d, along which the softmax is taken: "
                      "give that dim the size 0, or decompose the op first",
                      __builtin_ctzll(t->sequential));
    Value *input = operand(op, 0), *output = operand(op, 1);
    return !is_memref(input->type) || !is_memref(output->type) || input == output ||
           !may_alias(input, output) ||
           refuse(why, op,
                  "its input and output may share memory, so the order of its rows matters");
}

/* Per plain dim, the size of its inner tile, or 1. */
static Exprs inner_tiles(Packing packing)
{
    Exprs sizes = constant_exprs(ints_filled(packing.outer_dims.count, 1));
    Exprs tiles = mixed_exprs(packing.tiles);
    for (int i = 0; i < tiles.count; i++)
        sizes.at[packing.tiled_dims.at[i]] = index_refresh(tiles.at[i]);
    return sizes;
}

static void build_packing_checks(Builder *at, Op *op, const char *message)
{
    Packing packing = packing_of(op);
    Exprs inner = inner_tiles(packing);
    for (int outer = 0; outer < inner.count; outer++) {
        int dim = (int)packing.outer_dims.at[outer];
        Expr *plain = extent_of(packing.plain, dim);
        Expr *room = expr_mul(extent_of(packing.packed, outer), inner.at[dim]);
        bool may_be_ragged = ints_find(packing.tiled_dims, dim) >= 0 &&
                             (packing.padding || op->kind == LINALG_UNPACK);
        (may_be_ragged ? build_at_most_check : build_equal_check)(at, plain, room, message);
    }
}

Values build_tiled_outputs(const Tileable *t)
{
    Op *op = t->op;
    Builder *at = builder_before(op);
    if (t->is_structured) {
        build_size_checks(op);
        return operand_range(op, t->s.num_inputs, op->num_results);
    }
    if (op->kind == TENSOR_PAD) {
        Values outputs = {0};
        PUSH(outputs, build_empty(at, t->extents, result(op, 0)->type->element));
        return outputs;
    }
    const char *message = formatted("the operands of %s do not fit each other", op->name);
    if (is_winograd(op))
        build_winograd_checks(op);
    else if (op->kind != LINALG_SOFTMAX)
        build_packing_checks(at, op, message);
    for (int dim = 0; op->kind == LINALG_SOFTMAX && dim < t->extents.count; dim++)
        build_equal_check(at, extent_of(operand(op, 0), dim), t->extents.at[dim], message);
    return operand_range(op, 1, op->num_results);
}

/* The tile in the leading dims, and all of the others. */
static Slice leading_slice(Value *whole, Tile tile)
{
    Slice slice = slice_copy(whole_slice(whole));
    for (int dim = 0; dim < tile.sizes.count; dim++) {
        slice.offsets.at[dim] = tile.offsets.at[dim];
        slice.sizes.at[dim] = tile.sizes.at[dim];
    }
    return slice;
}

Slice output_slice(const Tileable *t, int index, Tile tile)
{
    if (t->is_structured)
        return operand_slice(&t->s, t->s.num_inputs + index, tile);
    if (is_winograd(t->op))
        return winograd_slice(t->op, 1, slice_at(tile.offsets, tile.sizes));
    return leading_slice(result(t->op, 0), tile);
}

static Expr *clamped(Expr *value, Expr *most)
{
    return index_simplify(expr_min(expr_max(value, expr_constant(0)), most));
}

Value *build_padding_value(Builder *at, const Op *pad)
{
    Value *padding = uniform_padding(pad);
    return is_defined_inside(padding, pad) ? build_constant(at, constant_of(padding)) : padding;
}

static Op *build_padded_part(Builder *at, const Op *pad, Slice part, Exprs low, Exprs sizes)
{
    Exprs high = ZEROED(Exprs, low.count);
    for (int dim = 0; dim < low.count; dim++)
        high.at[dim] =
            index_simplify(expr_sub(sizes.at[dim], expr_add(low.at[dim], part.sizes.at[dim])));
    Value *source = build_slice(at, operand(pad, 0), part);
    Op *tile = build_pad(at, source, low, high, sizes, build_padding_value(at, pad));
    set_attr(tile, "nofold", op_attr(pad, "nofold"));
    set_tag(tile, tag_of(pad));
    return tile;
}

/* A tile that holds none of the source is filled instead, so that no slice lies outside it. */
BuiltTile build_pad_tile(Builder *at, const Op *pad, Tile tile, bool guards_empty)
{
    Slice part = slice_copy(whole_slice(operand(pad, 0)));
    Exprs low = low_padding(pad);
    Expr *one = expr_constant(1), *thinnest = one;
    for (int dim = 0; dim < low.count; dim++) {
        Expr *start = expr_sub(tile.offsets.at[dim], low.at[dim]), *size = tile.sizes.at[dim];
        Expr *end = clamped(expr_add(start, size), part.sizes.at[dim]);
        part.offsets.at[dim] = clamped(start, part.sizes.at[dim]);
        part.sizes.at[dim] = index_simplify(expr_sub(end, part.offsets.at[dim]));
        low.at[dim] = clamped(expr_times(start, -1), size);
        if (!is_at_most(one, part.sizes.at[dim]))
            thinnest =
                thinnest == one ? part.sizes.at[dim] : expr_min(thinnest, part.sizes.at[dim]);
    }
    if (thinnest == one || (!guards_empty && !is_at_most(thinnest, expr_constant(0)))) {
        Op *padded = build_padded_part(at, pad, part, low, tile.sizes);
        return (BuiltTile){padded, op_results(padded)};
    }
    Type *type = with_shape(operand(pad, 0)->type, static_values(tile.sizes));
    /* The pad is in the else branch, where scripts for MLIR look for it. */
    Op *guard = build_if(at, build_index_comparison(at, CMPI_SLT, thinnest, one), TYPES(type));
    Builder *some = builder_at_end(guard->regions[1].first, at->location);
    Builder *none = builder_at_end(guard->regions[0].first, at->location);
    Op *padded = build_padded_part(some, pad, part, low, tile.sizes);
    build_yield(some, op_results(padded));
    Value *padding = build_padding_value(none, pad);
    Value *filled = build_fill(none, padding, build_empty(none, tile.sizes, type->element));
    build_yield(none, VALUES(build_shaped_cast(none, filled, type)));
    return (BuiltTile){padded, op_results(guard)};
}

/* The op again, on another input and output. */
static BuiltTile build_on(Builder *at, const Op *op, Value *input, Value *output)
{
    Values operands = op_operands(op);
    operands.at[0] = input;
    operands.at[1] = output;
    Op *tile = build_clone_with(at, op, operands, structured_result_types(VALUES(output)));
    for (int i = 0; i < tile->num_results; i++)
        result(tile, i)->name = NULL;
    return (BuiltTile){tile, op_results(tile)};
}

/* The inner dims of a packed type are static exactly where the op's tile sizes are. */
static Value *build_as_packed(Builder *at, Value *part, Packing packing)
{
    Ints shape = ints_copy(shape_of(packing.packed->type));
    for (int dim = 0; dim < packing.outer_dims.count; dim++)
        shape.at[dim] = part->type->shape[dim];
    return build_shaped_cast(at, part, with_shape(part->type, shape));
}

static BuiltTile build_pack_tile(Builder *at, const Op *pack, Tile tile, Value *output)
{
    Packing packing = packing_of(pack);
    Exprs inner = inner_tiles(packing);
    Slice part = slice_copy(whole_slice(packing.plain));
    for (int loop = 0; loop < inner.count; loop++) {
        int dim = (int)packing.outer_dims.at[loop];
        if (!has_loop(tile.cut, loop))
            continue;
        Expr *offset = expr_mul(tile.offsets.at[loop], inner.at[dim]);
        Expr *size = expr_mul(tile.sizes.at[loop], inner.at[dim]);
        if (packing.padding && ints_find(packing.tiled_dims, dim) >= 0) {
            offset = index_simplify(expr_min(offset, part.sizes.at[dim]));
            size = index_simplify(expr_min(size, expr_sub(part.sizes.at[dim], offset)));
        }
        part.offsets.at[dim] = offset;
        part.sizes.at[dim] = size;
    }
    Value *input = build_slice(at, packing.plain, part);
    return build_on(at, pack, input, build_as_packed(at, output, packing));
}

/* A tile that starts within an inner tile is cut from a larger one that does not. */
static BuiltTile build_unpack_tile(Builder *at, const Op *unpack, Tile tile, Value *output)
{
    Packing packing = packing_of(unpack);
    Exprs inner = inner_tiles(packing), larger = exprs_copy(tile.sizes);
    Slice part = slice_copy(whole_slice(packing.packed));
    Slice wanted = slice_copy(whole_slice(output));
    bool is_aligned = true;
    for (int outer = 0; outer < inner.count; outer++) {
        int dim = (int)packing.outer_dims.at[outer];
        Expr *offset = tile.offsets.at[dim], *step = inner.at[dim];
        Expr *skipped = index_simplify(expr_binary(EXPR_MOD, offset, step));
        is_aligned &= expr_is(skipped, 0);
        wanted.offsets.at[dim] = skipped;
        larger.at[dim] = expr_add(skipped, tile.sizes.at[dim]);
        part.offsets.at[outer] = index_simplify(expr_binary(EXPR_FLOORDIV, offset, step));
        part.sizes.at[outer] = index_simplify(expr_binary(EXPR_CEILDIV, larger.at[dim], step));
    }
    Value *input = build_as_packed(at, build_slice(at, packing.packed, part), packing);
    if (is_aligned)
        return build_on(at, unpack, input, output);
    BuiltTile built = build_on(at, unpack, input, build_empty(at, larger, output->type->element));
    built.results.at[0] = build_slice(at, built.results.at[0], wanted);
    return built;
}

static BuiltTile build_softmax_tile(Builder *at, const Op *op, Tile tile, Values outputs)
{
    Slice rows = slice_at(tile.offsets, tile.sizes);
    Value *input = build_slice(at, operand(op, 0), rows);
    return build_on(at, op, input,
                    outputs.count ? outputs.at[0] : build_slice(at, operand(op, 1), rows));
}

static BuiltTile build_winograd_tile(Builder *at, const Op *op, Tile tile, Value *output)
{
    Slice part = winograd_slice(op, 0, slice_at(tile.offsets, tile.sizes));
    return build_on(at, op, build_slice(at, operand(op, 0), part), output);
}

BuiltTile build_tile_of(Builder *at, const Tileable *t, Tile tile, Values outputs)
{
    switch (t->op->kind) {
    case TENSOR_PAD:
        return build_pad_tile(at, t->op, tile, true);
    case LINALG_PACK:
        return build_pack_tile(at, t->op, tile, outputs.at[0]);
    case LINALG_UNPACK:
        return build_unpack_tile(at, t->op, tile, outputs.at[0]);
    case LINALG_SOFTMAX:
        return build_softmax_tile(at, t->op, tile, outputs);
    case LINALG_WINOGRAD_FILTER:
    case LINALG_WINOGRAD_INPUT:
    case LINALG_WINOGRAD_OUTPUT:
        return build_winograd_tile(at, t->op, tile, outputs.at[0]);
    default: {
        Values given = ZEROED(Values, t->s.maps.count);
        for (int i = 0; i < outputs.count; i++)
            given.at[t->s.num_inputs + i] = outputs.at[i];
        Op *op = build_tile(at, &t->s, tile, given);
        return (BuiltTile){op, op_results(op)};
    }
    }
}
