/* Hoisting a tensor.pad that exists: it is read as a PaddedTile, and built again above its loops.
 */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "dialect/tensor/shape.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"
#include "transform/pad/pad.h"

/* A padded size that differs from trip to trip grows to its bound. */
static bool read_pad(Op *pad, Ints transpose, PaddedTile *tile, Diagnostic *why)
{
    if (pad->kind != TENSOR_PAD)
        return refuse(why, pad, "expected tensor.pad, found %s", pad->name);
    Value *padding = uniform_padding(pad), *padded = result(pad, 0);
    if (!padding || !constant_of(padding) || !is_scalar(padding->type) || padded->type->layout)
        return refuse(why, pad, "only a plain tensor that is padded with a constant is hoisted");
    if (transpose.count && transpose.count != padded->type->rank)
        return refuse(why, pad, "it has %d dims, but the transpose lists %d", padded->type->rank,
                      transpose.count);
    *tile = deep_tile_of(operand(pad, 0));
    tile->value = constant_of(padding);
    tile->nofold = op_attr(pad, "nofold");
    tile->permutation = ints_equal(transpose, ints_iota(transpose.count)) ? (Ints){0} : transpose;
    tile->low = mixed_list(pad, "static_low", 1);
    for (int dim = 0; dim < tile->sizes.count; dim++)
        tile->sizes.at[dim] = index_simplify(extent_of(padded, dim));
    tile->sizes = bounding_sizes(tile->sizes);
    return true;
}

static bool refuse_to_hoist(Op *pad, Diagnostic *why)
{
    return refuse(why, pad,
                  "it cannot go above the loop round it: that must be an scf.for, above which the "
                  "sliced tensor exists and the slice's place can be computed; if the loop may "
                  "have no trips, a slice that is strided, drops a dim or is written back must be "
                  "known to lie inside the tensor");
}

/* The part of a stored tile that the pad gave, in the stored order. */
static Value *build_used_part(Op *pad, const PaddedTile *tile, Value *stored)
{
    Slice used = whole_slice(stored);
    for (int dim = 0; dim < used.sizes.count; dim++) {
        int64_t from = tile->permutation.count ? tile->permutation.at[dim] : dim;
        used.sizes.at[dim] = index_simplify(extent_of(result(pad, 0), (int)from));
    }
    return build_slice(builder_before(pad), stored, used);
}

static Use *structured_input_use(Value *value)
{
    FOR_USES (use, value)
        if (has_trait(use->user, STRUCTURED) && use_index(use) < input_count(use->user))
            return use;
    return NULL;
}

bool hoist_pad(Op *pad, int64_t limit, Ints transpose, Hoisted *made, Diagnostic *why)
{
    PaddedTile tile;
    if (!read_pad(pad, transpose, &tile, why))
        return false;
    Ops loops = hoistable_loops(&tile, pad, limit);
    if (!loops.count && limit) {
        *made = (Hoisted){.pad = pad};
        return (!tile.permutation.count && hoist_accumulator(pad, limit)) ||
               refuse_to_hoist(pad, why);
    }
    Value *stored = build_packed_tile(&(Context){0}, &tile, pad, loops);
    *made = packing_nest_of(&tile, stored);
    if (made->pad)
        set_tag(made->pad, tag_of(pad));
    Value *part = build_used_part(pad, &tile, stored);
    if (tile.permutation.count) {
        for (Use *use; (use = structured_input_use(result(pad, 0)));)
            read_transposed(use->user, use_index(use), part, tile.permutation);
        part = build_transposed(builder_before(pad), part, ints_inverse(tile.permutation));
    }
    replace_op(pad, VALUES(build_shaped_cast(builder_before(pad), part, result(pad, 0)->type)));
    return true;
}

bool build_packing_nest(Op *pad, Op *loop, Ints transpose, Hoisted *made, Diagnostic *why)
{
    PaddedTile tile;
    if (!read_pad(pad, transpose, &tile, why))
        return false;
    if (!loop || loop == pad || !is_within(pad, loop))
        return refuse(why, pad, "it is not inside the loop to build its tiles above");
    /* Of a tensor that the loop updates, only the first trip's tile can be made ahead. */
    if (loop_of_carried(tile.source) == loop)
        tile.source = for_init(loop, tile.source->index - 1);
    int depth = 1;
    for (Op *parent = op_parent(pad); parent != loop; parent = op_parent(parent))
        depth++;
    Ops loops = hoistable_loops(&tile, pad, depth);
    if (loops.count < depth)
        return refuse_to_hoist(pad, why);
    Op *last = pad->previous;
    *made = packing_nest_of(&tile, build_packed_tile(&(Context){0}, &tile, pad, loops));
    while (pad->previous != last)
        erase_op(pad->previous);
    return true;
}
