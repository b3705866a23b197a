/* An op in one piece at sizes that someone chose, with masks for what lies past its extents. */
#include "analysis/bounds.h"
#include "dialect/linalg/pack.h"
#include "ir/capacity.h"
#include "support/integer.h"
#include "target/cost.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/expand/expand.h"
#include "transform/tile/tileable.h"
#include "transform/vectorize/vectorizer.h"

static bool resolve_size(const Op *op, Exprs sizes, int dim, Expr *extent, VectorTile *tile,
                         Diagnostic *why)
{
    int64_t *size = &tile->sizes.at[dim];
    if (!sizes.count) {
        if (!upper_bound(extent, size))
            return refuse(why, op, "dim %d is dynamic, so it needs sizes", dim);
        *size = max_int(*size, 1);
    } else if (is_vscale_multiple(sizes.at[dim], size)) {
        tile->scalable |= loop_bit(dim);
    } else if (expr_is_constant(sizes.at[dim])) {
        *size = sizes.at[dim]->number;
    } else {
        return refuse(why, op, "the size of dim %d is neither constant nor a multiple of vscale",
                      dim);
    }
    if (*size < 1)
        return refuse(why, op, "the size of dim %d must be at least 1", dim);
    int64_t least;
    if (lower_bound(extent, &least) && least > *size &&
        (expr_is_constant(extent) || !has_loop(tile->scalable, dim)))
        return refuse(
            why, op, "dim %d has extent %lld%s, which is more than the size %lld; tile it first",
            dim, (long long)least, expr_is_constant(extent) ? "" : " or more", (long long)*size);
    return true;
}

static bool resolve_tile(const Op *op, Exprs sizes, Exprs extents, VectorTile *tile,
                         Diagnostic *why)
{
    if (sizes.count && sizes.count != extents.count)
        return refuse(why, op, "%s needs %d sizes, one per dim, but has %d", op->name,
                      extents.count, sizes.count);
    if (tile->scalable >> extents.count)
        return refuse(why, op, "%s has only %d dims that could be scalable", op->name,
                      extents.count);
    tile->sizes = ints_filled(extents.count, 1);
    for (int dim = 0; dim < extents.count; dim++)
        if (!resolve_size(op, sizes, dim, index_simplify(extents.at[dim]), tile, why))
            return false;
    return true;
}

/* `fitting` are sizes to suggest. */
static bool is_small_enough(const Op *op, Ints sizes, Ints fitting, Diagnostic *why)
{
    if (ints_product(sizes) <= MAX_UNROLLED_OPS)
        return true;
    const char *list = formatted("%lld", (long long)fitting.at[0]);
    for (int i = 1; i < fitting.count; i++)
        list = formatted("%s,%lld", list, (long long)fitting.at[i]);
    return refuse(why, op,
                  "vectors of more than %d points are too large; run ir-tile --sizes %s first, and "
                  "vectorize at those sizes",
                  MAX_UNROLLED_OPS, list);
}

/* The vector.vscale that `extent` speaks of, which lets the bounds decide, or else a new one. */
static Value *build_vscale_like(Builder *at, Expr *extent)
{
    Exprs leaves = {0};
    expr_leaves(extent, &leaves);
    for (int i = 0; i < leaves.count; i++)
        if (defined_by(leaves.at[i]->value, VECTOR_VSCALE))
            return leaves.at[i]->value;
    return build_value(at, VECTOR_VSCALE, NO_VALUES, index_type(), NULL);
}

static void build_fit_checks(Op *op, VectorTile tile, Exprs extents)
{
    Builder *at = builder_before(op);
    for (int dim = 0; dim < extents.count; dim++) {
        Expr *size = expr_constant(tile.sizes.at[dim]), *extent = index_simplify(extents.at[dim]);
        if (has_loop(tile.scalable, dim) && !is_at_most(extent, size))
            size = expr_mul(size, expr_value(build_vscale_like(at, extent)));
        build_limit_check(at, extent, size, tile.sizes.at[dim],
                          formatted("dim %d of %s is larger than its vector size", dim, op->name));
    }
}

/* A scalable loop is meant for the lanes, and a loop of one point is not. */
static int choose_lane_loop(const Structured *s, VectorTile tile, int planned)
{
    LoopSet choices = tile.scalable ? tile.scalable : moving_loops(tile);
    if (planned >= 0 && (has_loop(choices, planned) || !choices))
        return planned;
    if (choices & ~sequential_loops(s))
        choices &= ~sequential_loops(s);
    int loop = s->num_loops - 1;
    while (choices && !has_loop(choices, loop))
        loop--;
    return loop;
}

static bool mask_structured(const Context *context, Op *op, Exprs sizes, VectorTile tile,
                            Diagnostic *why)
{
    Structured s = structured_of(op);
    Exprs extents = loop_extents(&s);
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    if (!resolve_tile(op, sizes, extents, &tile, why) ||
        !is_small_enough(op, tile.sizes, plan.tile.sizes, why))
        return false;
    tile.lane_loop = choose_lane_loop(&s, tile, plan.lane_loop);
    tile.style.unrolls_window = true;
    if (!can_vectorize_tile(context, &s, tile, why))
        return false;
    build_size_checks(op);
    build_fit_checks(op, tile, extents);
    for (int loop = 0; loop < extents.count; loop++)
        if (expr_is(index_simplify(extents.at[loop]), 0)) {
            replace_op(op, operand_range(op, s.num_inputs, op->num_results));
            return true;
        }
    vectorize_tile(context, op, tile);
    return true;
}

/* A transfer of all of `base`, or of as much as `extents` says from `starts` on. */
static Transfer build_box(Builder *at, Value *base, VectorTile tile, Exprs starts, Exprs extents)
{
    Ints dims = ints_iota(tile.sizes.count);
    Transfer box = {.base = base, .type = vector_over(tile, dims, base->type->element)};
    box.indices = build_indices(at, starts);
    if (tile.scalable || !ints_equal(static_values(extents), tile.sizes))
        box.mask = build_value(at, VECTOR_CREATE_MASK, build_indices(at, extents),
                               with_element(box.type, integer_type(1)), NULL);
    return box;
}

static Transfer build_whole(Builder *at, Value *base, VectorTile tile)
{
    return build_box(at, base, tile, whole_slice(base).offsets, extents_of(base));
}

static Value *build_read(Builder *at, Value *source, VectorTile tile, Value *padding)
{
    Transfer read = build_whole(at, source, tile);
    read.padding = padding;
    return build_transfer_read(at, read);
}

static void replace_by_write(Op *op, Transfer write, Value *vector)
{
    Builder *at = builder_before(op);
    write.vector = vector;
    Value *written = build_transfer_write(at, write);
    set_tag(op->previous, tag_of(op));
    replace_op(op,
               written ? VALUES(build_shaped_cast(at, written, result(op, 0)->type)) : NO_VALUES);
}

static Ints one_row(const Context *context, int rank, Type *element)
{
    Ints sizes = ints_filled(rank, 1);
    if (rank)
        LAST(sizes) = target_lanes(context->target, element);
    return sizes;
}

static bool mask_pad(const Context *context, Op *pad, Exprs sizes, VectorTile tile, Diagnostic *why)
{
    Value *source = operand(pad, 0);
    Exprs extents = extents_of(result(pad, 0));
    if (pad_crops(pad))
        return refuse(why, pad, "a negative amount crops its source; slice that instead");
    if (!expect_uniform_pad(pad, why) || !resolve_tile(pad, sizes, extents, &tile, why) ||
        !is_small_enough(pad, tile.sizes, one_row(context, extents.count, source->type->element),
                         why))
        return false;
    build_fit_checks(pad, tile, extents);
    Builder *at = builder_before(pad);
    Value *padding = build_padding_value(at, pad);
    Value *vector = build_read(at, source, tile, padding);
    Transfer write = build_whole(at, build_empty(at, extents, source->type->element), tile);
    if (!pads_only_high(pad)) {
        write.vector = build_broadcast(at, padding, write.type);
        Value *filled = build_transfer_write(at, write);
        write = build_box(at, filled, tile, mixed_exprs(pad_low(pad)), extents_of(source));
    }
    replace_by_write(pad, write, vector);
    return true;
}

/* Sizes for the packed tensor, from those of a pack's outer dims or of an unpack's result. */
static Exprs packed_sizes(const Op *op, const Packing *packing, Ints tiles, Exprs sizes)
{
    if (!sizes.count || sizes.count != packing->outer_dims.count)
        return sizes;
    Exprs packed = exprs_copy(sizes);
    for (int i = 0; op->kind == LINALG_UNPACK && i < sizes.count; i++) {
        int64_t dim = packing->outer_dims.at[i], tiled = ints_find(packing->tiled_dims, dim);
        packed.at[i] = expr_binary(EXPR_CEILDIV, sizes.at[dim],
                                   expr_constant(tiled < 0 ? 1 : tiles.at[tiled]));
    }
    for (int i = 0; i < tiles.count; i++)
        PUSH(packed, expr_constant(tiles.at[i]));
    return packed;
}

/* The vector is split so that each tile follows its dim, and then transposed; or the reverse. */
static void build_packing(Op *op, const Packing *packing, VectorTile packed)
{
    int rank = packing->outer_dims.count;
    VectorTile plain = {0};
    Ints split = {0};
    for (int dim = 0; dim < rank; dim++) {
        int tiled = ints_find(packing->tiled_dims, dim);
        PUSH(split, ints_find(packing->outer_dims, dim));
        PUSH(plain.sizes,
             packed.sizes.at[LAST(split)] * (tiled < 0 ? 1 : packed.sizes.at[rank + tiled]));
        if (tiled >= 0)
            PUSH(split, rank + tiled);
    }
    build_fit_checks(op, packed, extents_of(packing->packed));
    build_fit_checks(op, plain, extents_of(packing->plain));
    Builder *at = builder_before(op);
    bool packs = op->kind == LINALG_PACK;
    Value *vector = build_read(at, operand(op, 0), packs ? plain : packed, packing->padding);
    if (packs) {
        vector = build_shape_cast(at, vector, ints_permuted(packed.sizes, split));
        vector = build_vector_transpose(at, vector, ints_inverse(split));
    } else {
        vector = build_shape_cast(at, build_vector_transpose(at, vector, split), plain.sizes);
    }
    replace_by_write(op, build_whole(at, operand(op, 1), packs ? packed : plain), vector);
}

static bool mask_packing(Op *op, Exprs sizes, VectorTile tile, Diagnostic *why)
{
    Packing packing = packing_of(op);
    Ints tiles = static_values(mixed_list(op, "static_inner_tiles", packing.tiles.first_operand));
    if (ints_find(tiles, DYNAMIC) >= 0 || !is_scalar(packing.plain->type->element))
        return refuse(why, op, "%s needs static tiles of scalars", op->name);
    int rank = packing.outer_dims.count;
    Exprs extents = exprs_copy(extents_of(packing.packed));
    for (int i = 0; i < tiles.count; i++)
        extents.at[rank + i] = expr_constant(tiles.at[i]);
    if (!resolve_tile(op, packed_sizes(op, &packing, tiles, sizes), extents, &tile, why))
        return false;
    if (tile.scalable)
        return refuse(why, op, "%s cannot have scalable sizes", op->name);
    for (int i = 0; i < tiles.count; i++)
        tile.sizes.at[rank + i] = tiles.at[i];
    Ints one_tile = ints_filled(rank, 1);
    for (int i = 0; op->kind == LINALG_UNPACK && i < tiles.count; i++)
        one_tile.at[packing.tiled_dims.at[i]] = tiles.at[i];
    if (!is_small_enough(op, tile.sizes, one_tile, why))
        return false;
    build_packing(op, &packing, tile);
    return true;
}

bool vectorize_masked(const Context *context, Op *op, Exprs sizes, LoopSet scalable,
                      VectorStyle style, Diagnostic *why)
{
    VectorTile tile = {.scalable = scalable, .style = style};
    if (op->kind == TENSOR_PAD)
        return mask_pad(context, op, sizes, tile, why);
    if (op->kind == LINALG_PACK || op->kind == LINALG_UNPACK)
        return mask_packing(op, sizes, tile, why);
    return expect_structured(op, why) && mask_structured(context, op, sizes, tile, why);
}
