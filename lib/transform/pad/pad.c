/*
 *   matmul ins(%a : ?x8, %b) outs(%c : ?x8)   =>   %p = matmul ins(pad(%a) : 4x8, %b) outs(pad(%c))
 *                                                  extract_slice %p
 */
#include "transform/pad/pad.h"

#include "analysis/bounds.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"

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
        if (upper_bound(extent, &bound))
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
    return true;
}

/* The sizes that an operand needs for loops of these extents. */
static bool padded_sizes(const Structured *s, int index, Exprs extents, LoopSet padded, Exprs sizes,
                         Diagnostic *why)
{
    Exprs last = ZEROED(Exprs, extents.count);
    for (int loop = 0; loop < last.count; loop++)
        last.at[loop] = expr_plus(extents.at[loop], -1);
    for (int dim = 0; dim < sizes.count; dim++) {
        Expr *position = s->maps.at[index]->results[dim];
        if (!(loops_in(position) & padded))
            continue;
        Sum sum = sum_of(position);
        for (int i = 0; i < sum.terms.count; i++)
            if (sum.terms.at[i].atom->kind != EXPR_DIM || sum.terms.at[i].factor < 0 ||
                (index >= s->num_inputs && position->kind != EXPR_DIM))
                return refuse(why, s->op,
                              "padded iterations would not fall past the end of operand %d", index);
        Expr *needed = expr_plus(expr_substitute(position, last, (Exprs){0}), 1);
        sizes.at[dim] =
            position->kind == EXPR_DIM ? needed : index_simplify(expr_max(needed, sizes.at[dim]));
    }
    return true;
}

static int64_t entry(Ints list, int index)
{
    return index < list.count ? list.at[index] : 0;
}

bool pad_op(const Context *context, Op *op, Padding padding, Diagnostic *why)
{
    Structured s = structured_of(op);
    if (!op->num_results)
        return refuse(why, op, "only ops on tensors can be padded");
    Exprs extents = loop_extents(&s);
    if (ints_find(static_values(extents), 0) >= 0)
        return refuse(why, op, "it has no iterations");
    LoopSet padded;
    Attrs values;
    if (!pad_extents(&s, padding, extents, &padded, why) ||
        !choose_padding_values(context, &s, padded, padding.values, &values, why))
        return false;
    PaddedTile *tiles = NEW_ARRAY(PaddedTile, op->num_operands);
    for (int i = 0; i < op->num_operands; i++) {
        if (!is_tensor(operand(op, i)->type))
            continue;
        tiles[i] = padded_tile_of(operand(op, i));
        tiles[i].value = values.at[i];
        tiles[i].nofold = entry(padding.nofold, i);
        if (!padded_sizes(&s, i, extents, padded, tiles[i].sizes, why))
            return false;
    }

    build_size_checks(op);
    Values operands = op_operands(op), results = ZEROED(Values, op->num_results);
    for (int i = 0; i < operands.count; i++)
        if (tiles[i].source && (tiles[i].nofold || (loops_of_operand(&s, i) & padded)))
            operands.at[i] = build_packed_tile(
                context, &tiles[i], op, hoistable_loops(&tiles[i], op, entry(padding.hoist, i)));
    Builder *at = builder_before(op);
    Op *wide = build_clone_with(
        at, op, operands,
        structured_result_types((Values){operands.at + s.num_inputs, s.num_inits, 0}));
    for (int i = 0; i < results.count; i++) {
        Value *part =
            build_slice(at, named(result(wide, i), NULL), whole_slice(structured_init(&s, i)));
        results.at[i] = build_shaped_cast(at, part, result(op, i)->type);
    }
    replace_op(op, results);
    return true;
}
