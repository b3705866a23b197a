/*
 *   matmul ins(%a : ?x8, %b) outs(%c : ?x8)   =>   %p = matmul ins(pad(%a) : 4x8, %b) outs(pad(%c))
 *                                                  extract_slice %p
 */
#include "transform/pad/pad.h"

#include "analysis/bounds.h"
#include "dialect/linalg/hooks.h"
#include "dialect/linalg/named.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/tile/tile_op.h"

/* Grows `extents` to their padded sizes, and leaves in `padded` the loops that really grow. */
static bool pad_extents(const Structured *s, Padding padding, Exprs extents, LoopSet *padded,
                        Diagnostic *why)
{
    *padded = 0;
    for (int loop = 0; loop < s->num_loops; loop++) {
        if (!has_loop(padding.loops, loop))
            continue;
        Expr *extent = extents.at[loop],
             *multiple = index_simplify(expr_max(padding.multiples.at[loop], expr_constant(1)));
        int64_t bound;
        if (padding.sizes.count) {
            if (is_at_most(expr_plus(padding.sizes.at[loop], 1), extent))
                return refuse(why, s->op, "loop %d is longer than the size to pad it to", loop);
            extent = padding.sizes.at[loop];
        } else if (upper_bound(extent, &bound))
            extent = expr_constant(max_int(bound, 0));
        else if (expr_is(multiple, 1))
            return refuse(
                why, s->op,
                "loop %d has no static bound to pad to; tile it first, or give --multiple-of",
                loop);
        extent = expr_mul(expr_binary(EXPR_CEILDIV, extent, multiple), multiple);
        if (extent != index_simplify(extents.at[loop]))
            *padded |= loop_bit(loop);
        extents.at[loop] = extent;
    }
    for (int i = s->num_inputs; i < s->maps.count; i++)
        if (unpaddable_loops(s, i) & *padded)
            return refuse(why, s->op, "padded iterations would not fall past the end of operand %d",
                          i);
    return true;
}

LoopSet unpaddable_loops(const Structured *s, int index)
{
    LoopSet loops = 0, shared = 0;
    for (int dim = 0; dim < s->maps.at[index]->count; dim++) {
        Expr *position = s->maps.at[index]->results[dim];
        Sum sum = sum_of(position);
        for (int i = 0; i < sum.terms.count; i++)
            if (sum.terms.at[i].atom->kind != EXPR_DIM || sum.terms.at[i].factor < 0)
                loops |= loops_in(position);
        if (index >= s->num_inputs)
            shared |= loops_in(position);
    }
    /* One dim that is just the loop puts its new points outside, whatever the other dims say. */
    for (int loop = 0; loop < s->num_loops; loop++)
        if (map_find_dim(s->maps.at[index], loop) >= 0)
            shared &= ~loop_bit(loop);
    return loops | shared;
}

Exprs padded_sizes(const Structured *s, int index, Exprs extents, LoopSet padded)
{
    Exprs last = ZEROED(Exprs, extents.count), sizes = extents_of(operand(s->op, index));
    for (int loop = 0; loop < last.count; loop++)
        last.at[loop] = expr_plus(extents.at[loop], -1);
    for (int dim = 0; dim < sizes.count; dim++) {
        Expr *position = s->maps.at[index]->results[dim];
        if (!(loops_in(position) & padded))
            continue;
        Expr *needed = expr_plus(expr_substitute(position, last, (Exprs){0}), 1);
        sizes.at[dim] =
            position->kind == EXPR_DIM ? needed : index_simplify(expr_max(needed, sizes.at[dim]));
    }
    return sizes;
}

AffineMap *transposed_map(AffineMap *map, Ints permutation)
{
    return map_compose(projection_map(permutation.count, permutation), map);
}

/* A named op that takes `indexing_maps` keeps its name if it allows these. */
static bool remap_named(Op *op, int input, AffineMap *map)
{
    if (op->kind != LINALG_NAMED || !find_named_op(op->name)->is_remappable)
        return false;
    Attr *before = op_attr(op, "indexing_maps");
    AffineMaps maps = {0}, old = structured_of(op).maps;
    for (int i = 0; i < old.count; i++)
        PUSH(maps, i == input ? map : old.at[i]);
    bool is_default = maps_attr(maps) == maps_attr(default_maps(find_named_op(op->name), op));
    set_attr(op, "indexing_maps", is_default ? NULL : maps_attr(maps));
    if (verify_structured_form(op, &(Diagnostic){0}))
        return true;
    set_attr(op, "indexing_maps", before);
    return false;
}

Op *read_transposed(Op *op, int input, Value *copy, Ints permutation)
{
    AffineMap *map = transposed_map(structured_of(op).maps.at[input], permutation);
    if (!remap_named(op, input, map))
        op = with_map(op, input, map);
    set_operand(op, input, copy);
    return op;
}

static int64_t entry(Ints list, int index)
{
    return index < list.count ? list.at[index] : 0;
}

static Ints transpose_of(Padding padding, int index)
{
    Ints order = index < padding.transposes.count ? padding.transposes.at[index] : (Ints){0};
    return ints_equal(order, ints_iota(order.count)) ? (Ints){0} : order;
}

static bool can_pad_operands(const Structured *s, Padding padding, Diagnostic *why)
{
    for (int i = 0; i < s->maps.count; i++) {
        Type *type = operand(s->op, i)->type;
        int ordered = transpose_of(padding, i).count;
        if (is_shaped(type) && (!is_tensor(type) || type->layout))
            return refuse(why, s->op,
                          "operand %d is not a plain tensor; for memrefs use ir-promote", i);
        if (ordered && ordered != type->rank)
            return refuse(why, s->op, "operand %d has %d dims, but its transpose lists %d", i,
                          type->rank, ordered);
    }
    return true;
}

/* An input that is read backwards, say, cannot grow: the body fetches it, at real points only. */
static Op *guard(Op *op, LoopSet padded, LoopSet guarded)
{
    for (int i = 0; i < input_count(op); i++) {
        Structured s = structured_of(op);
        if (unpaddable_loops(&s, i) & padded) {
            op = fetch_in_body(op, i);
            guarded = padded;
        }
    }
    return guard_padding(op, guarded);
}

static Value *build_operand(const Context *context, const Structured *s, int index, Padding padding,
                            PaddedTile tile, Padded *made)
{
    tile.nofold = entry(padding.nofold, index);
    tile.permutation = transpose_of(padding, index);
    Ops loops = hoistable_loops(&tile, s->op, entry(padding.hoist, index));
    Value *packed = build_packed_tile(context, &tile, s->op, loops);
    Op *pad = packing_nest_of(&tile, packed).pad;
    if (pad)
        PUSH(made->pads, pad);
    return packed;
}

/* The op on `operands`, which reads each transposed one through its map. */
static Op *build_wide(Op *op, Values operands, Padding padding)
{
    Builder *at = builder_before(op);
    int inputs = input_count(op);
    Op *wide = build_clone(at, op, NULL);
    for (int i = 0; i < operands.count; i++) {
        Ints order = transpose_of(padding, i);
        if (order.count && i < inputs)
            wide = read_transposed(wide, i, operands.at[i], order);
        else if (order.count)
            wide = with_map(wide, i, transposed_map(structured_of(wide).maps.at[i], order));
    }
    Op *typed = build_clone_with(
        at, wide, operands,
        structured_result_types((Values){operands.at + inputs, operands.count - inputs, 0}));
    erase_op(wide);
    return typed;
}

static Value *build_result(Builder *at, Value *wide, Value *init, Ints order, CopyBack how,
                           Padded *made)
{
    if (order.count)
        wide = build_transposed(at, wide, ints_inverse(order));
    Value *part = build_shaped_cast(at, build_slice(at, wide, whole_slice(init)), init->type);
    if (how == COPY_BACK_NONE)
        return part;
    part = how == COPY_BACK_LINALG_COPY ? build_copy(at, part, init)
                                        : build_value(at, BUFFERIZATION_MATERIALIZE_IN_DESTINATION,
                                                      VALUES(part, init), init->type, NULL);
    PUSH(made->copies_back, part->op);
    return part;
}

static void replace_by_wide(Op *op, Values operands, Padding padding, Padded *made)
{
    Op *wide = made->op = build_wide(op, operands, padding);
    int inputs = input_count(op);
    Values results = op_results(wide);
    for (int i = 0; i < results.count; i++) {
        Value *init = operand(op, inputs + i);
        if (operands.at[inputs + i] != init)
            results.at[i] =
                build_result(builder_before(op), named(results.at[i], NULL), init,
                             transpose_of(padding, inputs + i), padding.copy_back, made);
    }
    replace_op(op, results);
    Op *init_pad = defined_by(LAST(operands), TENSOR_PAD);
    if (init_pad && made->pads.count && LAST(made->pads) == init_pad &&
        hoist_accumulator(init_pad, entry(padding.hoist, operands.count - 1)))
        made->copies_back.count = 0;
}

bool pad_op(const Context *context, Op *op, Padding padding, Padded *made, Diagnostic *why)
{
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s);
    if (ints_find(static_values(extents), 0) >= 0)
        return refuse(why, op, "it has no iterations");
    LoopSet padded;
    Filler filler;
    if (!can_pad_operands(&s, padding, why) || !pad_extents(&s, padding, extents, &padded, why) ||
        !choose_filler(context, &s, padded, padding.values, &filler, why))
        return false;

    build_size_checks(op);
    for (int loop = 0; padding.sizes.count && loop < s.num_loops; loop++)
        build_limit_check(
            builder_before(op), loop_extents(&s).at[loop], extents.at[loop],
            static_values(extents).at[loop],
            formatted("loop %d of %s is longer than its padded size", loop, op->name));
    s = structured_of(guard(op, padded, filler.guarded));
    *made = (Padded){0};
    Values operands = op_operands(s.op);
    for (int i = 0; i < operands.count; i++) {
        bool changes = entry(padding.nofold, i) || transpose_of(padding, i).count ||
                       (loops_of_operand(&s, i) & padded);
        if (!changes || !is_tensor(operands.at[i]->type))
            continue;
        bool hoists = entry(padding.hoist, i) && i < s.num_inputs;
        PaddedTile tile = hoists ? deep_tile_of(operands.at[i]) : padded_tile_of(operands.at[i]);
        tile.value = filler.values.at[i];
        tile.sizes = padded_sizes(&s, i, extents, padded);
        operands.at[i] = build_operand(context, &s, i, padding, tile, made);
    }
    replace_by_wide(s.op, operands, padding, made);
    return true;
}
