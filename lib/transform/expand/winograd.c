/*
 * A Winograd transform as loops over its patches. In each, one linalg.generic runs along the
 * channels, with an input per element of the source's patch and an init per element of the
 * result's. Its body is the op's recipe, so the matrices' zeros and ones cost nothing.
 */
#include "transform/tile/winograd.h"

#include "dialect/arith/build.h"
#include "transform/expand/composite.h"
#include "transform/tile/tile.h"

/* Where an element of an operand's one patch is, for each channel, which is loop 0. */
static Exprs element_position(const Op *op, int index, int element)
{
    Winograd w = winograd_of(op);
    bool is_plain = index == w.plain;
    int rank = operand(op, w.transformed)->type->rank;
    int width = (is_plain ? w.plain_size : w.transformed_size)[1];
    Exprs position = constant_exprs(ints_filled(rank, 0));
    LAST(position) = expr_dim(0);
    if (is_plain)
        position = map_apply(w.corner, position);
    position.at[is_plain] = expr_constant(element / width);
    position.at[is_plain + 1] = expr_constant(element % width);
    return position;
}

static Slice init_row(const Op *op, int element)
{
    Exprs offsets = element_position(op, 1, element);
    Exprs sizes = constant_exprs(ints_filled(offsets.count, 1));
    LAST(offsets) = expr_constant(0);
    LAST(sizes) = extent_of(operand(op, 1), offsets.count - 1);
    return slice_at(offsets, sizes);
}

static void build_recipe(Op *generic, const Recipe *recipe)
{
    Builder *at = builder_at_end(op_body(generic), generic->location);
    Values slots = op_body(generic)->arguments, results = {0};
    slots.capacity = 0; /* borrowed: the first PUSH copies it */
    for (int i = 0; i < recipe->steps.count; i++) {
        RecipeStep step = recipe->steps.at[i];
        Value *lhs = slots.at[step.lhs], *rhs = slots.at[step.rhs];
        if (step.kind == ARITH_MULF)
            rhs = build_constant(builder_before(generic), float_attr(lhs->type, step.factor));
        Value *next = build_binary(at, step.kind, lhs, rhs);
        PUSH(slots, next);
    }
    for (int i = 0; i < recipe->results.count; i++)
        PUSH(results, slots.at[recipe->results.at[i]]);
    build(at, LINALG_YIELD, results, NO_TYPES, NULL);
}

static Op *expand_patch(Op *op, const Recipe *recipe)
{
    Builder *at = builder_before(op);
    Value *output = operand(op, 1);
    Values inputs = {0}, inits = {0};
    AffineMaps maps = {0};
    for (int i = 0; i < recipe->num_sources; i++) {
        PUSH(inputs, operand(op, 0));
        PUSH(maps, affine_map(1, 0, element_position(op, 0, i)));
    }
    for (int i = 0; i < recipe->num_inits; i++) {
        PUSH(inits, build_reduced_slice(at, output, init_row(op, i), INTS(output->type->rank - 1)));
        PUSH(maps, identity_map(1));
    }
    Op *generic = build_generic(at, inputs, inits, maps, 0);
    set_attr(generic, "ir.tag", op_attr(op, "ir.tag"));
    build_recipe(generic, recipe);
    for (int i = 0; i < recipe->num_inits; i++)
        output = build_insert_slice(at, result(generic, i), output, init_row(op, i));
    replace_with_tensor(op, output);
    return generic;
}

/* Images come first, as they do in memory. */
static Tiling patch_tiling(Ints shape, int64_t lanes)
{
    Ints sizes = ints_filled(shape.count, 1), order = ints_iota(shape.count);
    sizes.at[0] = sizes.at[1] = 0;
    LAST(sizes) = lanes;
    if (shape.count > PLAIN_RANK)
        order = ints_permuted(order, INTS(0, 1, 4, 2, 3, 5));
    return (Tiling){.sizes = constant_exprs(sizes), .order = order, .peeled = ~(LoopSet)0};
}

Ops decompose_winograd(Op *op, const Target *target)
{
    Type *type = operand(op, winograd_of(op).transformed)->type;
    Recipe recipe = winograd_recipe(op);
    int64_t lanes = target ? target_lanes(target, type->element) : 0;
    Tiled tiled = {0};
    /* Only an op without patches is refused. */
    if (!tile_op(&(Context){.target = target}, op, patch_tiling(shape_of(type), lanes), &tiled,
                 &(Diagnostic){0}))
        replace_op(op, VALUES(operand(op, 1)));
    for (int i = 0; i < tiled.tiles.count; i++)
        tiled.tiles.at[i] = expand_patch(tiled.tiles.at[i], &recipe);
    return tiled.tiles;
}

void expand_winograd(Op *op)
{
    decompose_winograd(op, NULL);
}
